import { sql } from "kysely";
import postgres from "postgres";
import { DAY, later, systemClock } from "../../src/platform/clock.ts";
import { createLog } from "../../src/platform/log.ts";
import { openStorage } from "../../src/platform/storage/storage.ts";
import { monthlyImpact } from "../../src/workflows/metrics/impact.ts";
import { metricsReport } from "../../src/workflows/metrics/report.ts";
import { freshStorage } from "../support/storage.ts";
import { type Figure, median, milliseconds, type Suite } from "./figures.ts";

const REPOSITORIES = 50;

/** A year of goals. Each has a pull request, two agent's turns and eight events, and three in four were merged. */
const history = (goals: number) => [
  `insert into repositories (id, node_id, installation_id, full_name, private, access, default_branch, config,
     config_problems, observed_at, monitor_at)
   select n, n, 1, 'acme/' || n, false, 'ok', 'main', '{}', '[]', now(), now() from generate_series(1, ${REPOSITORIES}) n`,
  `insert into goals (id, repository_id, number, requested_by, stage, route, pull_request, turns_spent, ending,
     created_at, ended_at)
   select gen_random_uuid(), 1 + n % ${REPOSITORIES}, 2 * n, 'a', outcome, 'fix_pr', 2 * n + 1, 2,
     jsonb_build_object('outcome', outcome), at - interval '5 hours', at
   from generate_series(1, ${goals}) n,
     lateral (select case n % 4 when 0 then 'closed' else 'merged' end, now() - (1 - n / ${goals}.0) * interval '365 days')
       as derived (outcome, at)`,
  "insert into subjects select repository_id, pull_request, jsonb_build_object('state', stage), ended_at from goals",
  `insert into tokens (id, name, hash, interactive, can_publish, kinds, created_at)
   values (gen_random_uuid(), 'a', 'a', false, false, '[]', now())`,
  `insert into tasks (id, goal_id, repository_id, kind, state, priority, evidence, repair, created_at)
   select id, id, repository_id, 'fix', 'done', 1, '[]', false, created_at from goals`,
  `insert into turns (id, task_id, goal_id, token_id, interactive, kind, fence, state, budget_day, usage, claimed_at,
     expires_at, deadline_at)
   select gen_random_uuid(), goals.id, goals.id, tokens.id, false, 'fix', fence, 'settled', '', '{"costUsd": 0.4}',
     goals.created_at, ended_at, ended_at
   from goals, tokens, generate_series(1, 2) fence order by ended_at`,
  `insert into events (id, kind, repository_id, number, goal_id, data, at)
   select gen_random_uuid(), kind, repository_id, number, id, data::jsonb, created_at from goals, (values
     ('command', '{"decisions": [{"name": "fix"}]}'), ('stage_changed', '{"stage": "working"}'),
     ('stage_changed', '{"stage": "review_wait"}'), ('effect_done', '{"kind": "push"}'),
     ('effect_done', '{"kind": "pull_request"}'), ('patch_judged', '{"proven": true}'),
     ('first_push_passed', '{}'), ('goal_ended', '{}')) as kinds (kind, data)
   order by created_at`,
  "vacuum analyze",
];

/** The number of goals is the first argument. */
export const run: Suite = async ([goals = "10000"]) => {
  const fresh = await freshStorage();
  const log = createLog("silent");
  const storage = await openStorage(fresh.settings, log);
  try {
    // The App's own connection allows a statement only five seconds.
    const direct = fresh.settings.kind === "scaled" ? postgres(fresh.settings.databaseUrl, { max: 1 }) : undefined;
    for (const statement of history(Number(goals)))
      await (direct?.unsafe(statement) ?? sql.raw(statement).execute(storage.db));
    await direct?.end();
    const store = { db: storage.db, clock: systemClock, log };
    const last = (days: number) => ({ from: later(systemClock(), -days * DAY), to: systemClock() });
    const figures: Figure[] = [];
    for (const [scope, repositoryIds] of Object.entries({ one: [1], all: "all" as const })) {
      const reads = {
        "30_days": () => metricsReport(store, { repositoryIds, ...last(30) }),
        year: () => metricsReport(store, { repositoryIds, ...last(366) }),
        impact: () => monthlyImpact(store, { repositoryIds }),
      };
      for (const [name, read] of Object.entries(reads)) {
        const times = [await milliseconds(read), await milliseconds(read), await milliseconds(read)];
        figures.push({ name: `metrics_${name}_${scope}`, value: median(times), unit: "ms" });
      }
    }
    return figures;
  } finally {
    await storage.close();
    await fresh.remove();
  }
};
