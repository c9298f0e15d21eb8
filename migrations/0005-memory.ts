import { statements } from "./statements.ts";

export const memory = statements([
  `update repositories
    set config = config || '{"memory": {"recall": false, "write_back": false, "resource_paths": []}}'`,

  `create table preferences (
    repository_id bigint not null references repositories,
    id text not null,
    surface text not null,
    text text not null,
    hours jsonb,
    number integer not null,
    given_by text not null,
    created_at timestamptz not null,
    primary key (repository_id, id)
  )`,

  `create table card_drafts (
    proposal_id uuid primary key references proposals on delete cascade,
    goal_id uuid not null references goals,
    lesson jsonb
  )`,
  "create index card_drafts_by_goal on card_drafts (goal_id)",

  `create table cards (
    repository_id bigint not null references repositories,
    id text not null,
    goal_id uuid unique references goals on delete set null,
    issue integer not null,
    pull_request integer not null,
    state text not null,
    reason text,
    content jsonb not null,
    trust text not null,
    created_at timestamptz not null,
    primary key (repository_id, id)
  )`,

  `create table memory_indexes (
    repository_id bigint primary key references repositories,
    provider text not null,
    basis text,
    revision text,
    files integer not null,
    error text,
    synced_at timestamptz not null
  )`,

  `create table memory_entries (
    repository_id bigint not null references repositories,
    store text not null,
    id text not null,
    lane text not null,
    path text,
    blob text,
    stored boolean not null,
    primary key (repository_id, store, id)
  )`,

  `create table memory_words (
    repository_id bigint not null references repositories,
    lane text not null,
    id text not null,
    words tsvector not null,
    primary key (repository_id, lane, id)
  )`,
  // Without fastupdate, which would have every search read through the rows added since the last vacuum.
  "create index memory_words_search on memory_words using gin (words) with (fastupdate = off)",

  `create table memory_hits (
    turn_id uuid not null references turns on delete cascade,
    id text not null,
    verdict text not null,
    outcome text,
    primary key (turn_id, id)
  )`,
]);
