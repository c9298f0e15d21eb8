import { statements } from "./statements.ts";

export const upkeep = statements([
  `create table failures (
    id bigint generated always as identity primary key,
    kind text not null,
    key text not null,
    queue text not null,
    repository_id bigint,
    number integer,
    tries integer not null,
    faults integer not null,
    error text not null,
    parked_at timestamptz,
    retry_at timestamptz,
    unique (kind, key)
  )`,
]);
