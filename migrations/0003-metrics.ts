import { statements } from "./statements.ts";

export const metrics = statements([
  `create table repository_snapshots (
    repository_id bigint not null references repositories,
    day text not null,
    totals jsonb not null,
    primary key (repository_id, day)
  )`,

  `create table unchanged_observations (
    repository_id bigint not null references repositories,
    day text not null,
    count integer not null,
    primary key (repository_id, day)
  )`,

  "create index goals_started_in_period on goals (created_at)",
  "create index goals_ended_in_period on goals (ended_at) where ended_at is not null",
  "create index turns_claimed_in_period on turns (claimed_at) where kind <> 'verify'",
  "create index events_in_period on events (kind, at, repository_id)",
  `create index events_pull_request_opened on events (at, repository_id)
    where kind = 'effect_done' and data ->> 'kind' = 'pull_request'`,
  `create index events_review_ready_in_period on events (at, repository_id)
    where kind = 'stage_changed' and data ->> 'stage' in ('review_wait', 'merge_ready')`,
  `create index events_review_ready on events (goal_id, at)
    where kind = 'stage_changed' and data ->> 'stage' in ('review_wait', 'merge_ready')`,
  "create index inbox_own_comments on inbox (subject) where facts -> 'ownComment' is not null",
]);
