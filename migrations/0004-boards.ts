import { statements } from "./statements.ts";

export const boards = statements([
  "create index goals_in_graph_order on goals (ended_at desc, created_at desc, id)",
  "create index goals_of_repository_in_graph_order on goals (repository_id, ended_at desc, created_at desc, id)",
  "create index capability_gaps_by_reporter on capability_gaps (goal_id)",

  `create table base_tables (
    base text not null,
    name text not null,
    table_id text not null,
    primary key (base, name)
  )`,

  `create table base_rows (
    base text not null,
    table_name text not null,
    key text not null,
    record_id text,
    create_token uuid,
    digest text,
    version text,
    primary key (base, table_name, key),
    foreign key (base, table_name) references base_tables on delete cascade
  )`,

  `create table base_leases (
    base text primary key,
    holder uuid not null,
    until timestamptz not null
  )`,
]);
