import { sql } from "kysely";
import type { Database } from "../../src/kernel/transaction.ts";
import { DEFAULT_CONFIG } from "../../src/policy/config-file.ts";
import { OUTCOMES, Stage } from "../../src/protocol/status.ts";

const OPEN = Stage.options.filter((stage) => !OUTCOMES.some((outcome) => outcome === stage));
/** Of every 41 goals 12 are open, one in each stage. Being prime, the cycle spreads them over all repositories. */
const CYCLE = [...OPEN, ...OUTCOMES, ...Array(24).fill("merged")];

/** Goals with the rows that a short fix leaves, one every five minutes up to now, dealt out to the repositories. */
export async function seedGoals(db: Database, repositories: { id: number; full_name: string }[], count: number) {
  const never = new Date("2100-01-01");
  const facts = { node_id: "", installation_id: 1, private: true, access: "ok", default_branch: "main" } as const;
  const settings = { config: DEFAULT_CONFIG, config_problems: [], observed_at: never, monitor_at: never };
  await db
    .insertInto("repositories")
    .values(repositories.map(({ id, full_name }) => ({ id, full_name, ...facts, ...settings })))
    .execute();
  const ids = `(array[${repositories.map(({ id }) => id)}])`;
  const statements = [
    `insert into goals (id, repository_id, number, requested_by, stage, route, title, turns_spent, created_at, changed_at, ended_at, ending)
     select gen_random_uuid(), ${ids}[n % ${repositories.length} + 1], n / ${repositories.length} + 1, 'maintainer', stage, 'fix_pr',
       'The total is wrong in case ' || n, 1, at, at, case when ended then at end,
       case when ended then jsonb_build_object('outcome', stage, 'reason', 'It ended.') end
     from generate_series(0, ${count - 1}) n,
       lateral (select (array['${CYCLE.join("','")}'])[n % ${CYCLE.length} + 1] as stage, n % ${CYCLE.length} >= ${OPEN.length} as ended,
         date_trunc('milliseconds', now()) - (n + 1) * interval '5 minutes' as at) derived`,
    `insert into subjects select repository_id, number, '{"kind": "issue", "state": "open", "updatedAt": "2026-01-01T00:00:00Z", "blockedBy": [],
       "evidence": {"complete": true, "text": "", "outsiderEditAt": null, "reopenedAt": null, "pullRequests": [], "comments": []}}'::jsonb
       || jsonb_build_object('title', title), created_at from goals`,
    `insert into tasks (id, goal_id, repository_id, kind, state, priority, evidence, repair, blocker, created_at)
     select id, id, repository_id, 'fix', case when stage = 'needs_decision' then 'gated' else 'done' end, 2, '[]', false,
       '{"kind": "question", "reasons": ["Which locale?"]}', created_at from goals`,
    `insert into gates (id, goal_id, kind, subject, state, opened_at) select id, id, 'question', id, 'open', created_at from goals where stage = 'needs_decision'`,
    `insert into turns (id, task_id, goal_id, token_id, interactive, kind, fence, state, budget_day, usage, claimed_at, expires_at, deadline_at, ended_at)
     select gen_random_uuid(), id, id, (select id from tokens limit 1), false, kind, fence, 'settled', case when fence = 1 then created_at::date::text end,
       '{"costUsd": 0.4}', created_at, created_at, created_at, created_at from goals, (values ('fix', 1), ('verify', 2)) kinds (kind, fence)`,
    `insert into grants (id, goal_id, action, granted_by, granted_at, expires_at) select id, id, 'push', 'maintainer', created_at, created_at from goals`,
    `insert into effects (key, repository_id, number, goal_id, intent, state, receipt, due_at, created_at)
     select 'status:' || id, repository_id, number, id, '{"kind": "status_comment", "body": "Done"}', 'done', '{"commentId": 1}', created_at, created_at from goals`,
    `insert into events (id, kind, repository_id, number, goal_id, data, at)
     select id || step, 'stage_changed', repository_id, number, id, jsonb_build_object('stage', step, 'reasons', array['A reason.']), created_at
     from goals, unnest(array['queued', 'working', 'verifying', stage]) step on conflict do nothing`,
    `insert into repository_snapshots select id, (now() at time zone 'utc')::date::text,
       '{"openIssues": 9, "closedIssues": 0, "openPullRequests": 2, "closedPullRequests": 0, "mergedPullRequests": 0}' from repositories`,
    "vacuum analyze",
  ];
  for (const statement of statements) await sql.raw(statement).execute(db);
}
