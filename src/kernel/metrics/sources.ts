import type { Figure } from "../../policy/metrics/tally.ts";

/** Rows with a `repository_id` and an `at`, and the aggregates over them. All of it is fixed SQL, with no input. */
export interface Source {
  rows: string;
  figures: Partial<Record<Figure, string>>;
}

/** Not a person's pull request that was adopted. */
const ON_ISSUE = "goals.pull_request is distinct from goals.number";

const where = (condition: string): string => `count(*) filter (where ${condition})`;
const decided = (command: string): string => `data -> 'decisions' @> '[{"name": "${command}"}]'`;
const total = (kind: string, field: string): string =>
  `sum((data ->> '${field}')::int) filter (where kind = '${kind}')`;
const medianSince = (start: string): string =>
  `percentile_cont(0.5) within group (order by date_part('epoch', at - ${start}))`;

const COUNTED_EVENTS = {
  patchesJudged: "patch_judged",
  firstPushesFailed: "first_push_failed",
  reverts: "merge_reverted",
  changeRequests: "changes_requested",
  pushes: "person_pushed",
  reviewersAccepted: "reviewer_accepted",
  reviewersOverridden: "reviewer_overridden",
  boundaryRefusals: "boundary_refused",
  commandsRefused: "command_refused",
  duplicateWrites: "duplicate_write",
} satisfies Source["figures"];

/** The kinds of event that are recorded for the metrics alone. */
export type MetricEvent = (typeof COUNTED_EVENTS)[keyof typeof COUNTED_EVENTS] | "first_push_passed";

const WITH_PULL_REQUEST =
  "goals join subjects on (subjects.repository_id, subjects.number) = (goals.repository_id, pull_request)";

/** A closed goal's pull request may only be out of our sight, and a stopped goal's can still be merged or closed. */
const FINISHED = `
  select id, repository_id, ended_at as at, turns_spent, stage as state from goals where stage = 'merged' and ${ON_ISSUE}
  union all
  select id, goals.repository_id, ended_at, turns_spent, facts ->> 'state'
  from ${WITH_PULL_REQUEST} where stage = 'closed' and ${ON_ISSUE}
  union all
  select id, goals.repository_id, coalesce((facts ->> 'closedAt')::timestamptz, observed_at), turns_spent, facts ->> 'state'
  from ${WITH_PULL_REQUEST} where stage in ('stopped', 'triaged', 'commented') and ${ON_ISSUE}`;

const REVIEW_READY = "kind = 'stage_changed' and data ->> 'stage' in ('review_wait', 'merge_ready')";

export const SOURCES = {
  started: {
    rows: `select *, created_at as at, ${ON_ISSUE} as on_issue, ${ON_ISSUE} and turns_spent > 0 as selected from goals`,
    figures: {
      goalsStarted: "count(*)",
      screened: where("on_issue"),
      selected: where("selected"),
      routedFix: where("selected and route = 'fix_pr'"),
      routedComment: where("selected and route = 'comment_only'"),
      routedTriage: where("selected and route = 'triage_only'"),
      reachedPullRequest: where("selected and pull_request is not null"),
      endedWithoutPullRequest: where("selected and pull_request is null and ended_at is not null"),
    },
  },
  opened: {
    rows: "select * from events where kind = 'effect_done' and data ->> 'kind' = 'pull_request'",
    figures: { opened: "count(*)" },
  },
  finished: {
    rows: FINISHED,
    figures: {
      merged: where("state = 'merged'"),
      closed: where("state = 'closed'"),
      mergedTurns: "sum(turns_spent) filter (where state = 'merged')",
    },
  },
  mergedCosts: {
    rows: `
      select repository_id, at, sum((usage ->> 'costUsd')::numeric) as cost
      from (${FINISHED}) finished join turns on goal_id = finished.id
      where finished.state = 'merged' and kind <> 'verify'
      group by finished.id, repository_id, at
      having bool_and(budget_day is null or usage ->> 'costUsd' is not null)`,
    figures: { mergedWithCost: "count(cost)", mergedCost: "sum(cost)" },
  },
  ended: {
    rows: `select *, ended_at as at from goals where ${ON_ISSUE}`,
    figures: { secondsToOutcome: medianSince("created_at") },
  },
  reviewReady: {
    rows: `
      select ready.repository_id, at, created_at from events ready join goals on goals.id = goal_id
      where ${REVIEW_READY} and ${ON_ISSUE}
        and not exists (select from events where ${REVIEW_READY} and goal_id = ready.goal_id and at < ready.at)`,
    figures: { secondsToReviewReady: medianSince("created_at") },
  },
  turns: {
    rows: `
      select repository_id, claimed_at as at, budget_day, usage
      from turns join goals on goals.id = goal_id where kind <> 'verify'`,
    figures: { turns: "count(budget_day)", cost: "sum((usage ->> 'costUsd')::numeric)" },
  },
  events: {
    rows: `select * from events where kind in ('${Object.values(COUNTED_EVENTS).join("', '")}')`,
    figures: {
      ...Object.fromEntries(Object.entries(COUNTED_EVENTS).map(([name, kind]) => [name, where(`kind = '${kind}'`)])),
      patchesProven: where("kind = 'patch_judged' and data -> 'proven' = 'true'"),
    },
  },
  // A check can fail after all the others have passed.
  firstPushes: {
    rows: `
      select * from events passed where kind = 'first_push_passed'
        and not exists (select from events where kind = 'first_push_failed' and goal_id = passed.goal_id)`,
    figures: { firstPushesPassed: "count(*)" },
  },
  // Not the gates: an answer or a retry settles one too, and would count twice.
  commands: {
    rows: "select * from events where kind = 'command'",
    figures: {
      approvals: where(decided("approve")),
      rejections: where(decided("reject")),
      answers: where(decided("answer")),
      retries: where(decided("retry")),
      pauses: where(decided("pause")),
      stops: where(decided("stop")),
    },
  },
  // A goal has the very time of the command that started it.
  guidance: {
    rows: `
      select * from events where kind = 'command' and ${decided("fix")} and not exists (
        select from goals where (repository_id, number, created_at) = (events.repository_id, events.number, at))`,
    figures: { guidance: "count(*)" },
  },
  observations: {
    rows: "select *, day::timestamp at time zone 'utc' as at from unchanged_observations",
    figures: { unchangedObservations: "sum(count)" },
  },
  gaps: {
    rows: "select *, changed_at as at from capability_gaps",
    figures: {
      gapsReported: "count(*)",
      gapsFixed: where("state <> 'reported'"),
      gapsConfirmed: where("state = 'confirmed'"),
    },
  },
  memory: {
    rows: "select * from events where kind in ('memory_recalled', 'memory_used')",
    figures: {
      memoryRetrieved: total("memory_recalled", "retrieved"),
      memoryConfirmed: total("memory_recalled", "confirmed"),
      memoryStale: total("memory_recalled", "stale"),
      memoryDecisive: total("memory_used", "decisive"),
      memoryRefuted: total("memory_used", "refuted"),
    },
  },
  ratings: {
    rows: `
      select distinct on (repository_id, data ->> 'turn', lower(data ->> 'by')) * from events where kind = 'rated'
      order by repository_id, data ->> 'turn', lower(data ->> 'by'),
        (data ->> 'at')::timestamptz desc nulls last, (data ->> 'commentId')::bigint desc, position desc`,
    figures: { ratingsGood: where("data ->> 'rating' = 'good'"), ratingsBad: where("data ->> 'rating' = 'bad'") },
  },
} satisfies Record<string, Source>;
