import { statements } from "./statements.ts";

export const views = statements([
  `alter table goals
    add title text,
    add reproduction text,
    add outcome_digest text,
    add changed_at timestamptz not null default now()`,
  "update goals set changed_at = coalesce(ended_at, created_at)",
  "update goals set reproduction = 'confirmed' where route = 'fix_pr' and pull_request <> number",
  `update proposals set change = change || '{"files": []}' where change is not null`,
  "create index goals_by_change on goals (changed_at)",
  "create index goals_by_stage on goals (stage, changed_at, id)",
  "create index goals_by_repository_stage on goals (repository_id, stage, changed_at, id)",
  "create index gates_open on gates (opened_at) where state = 'open'",
]);
