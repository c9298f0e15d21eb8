import { connectPostgres, postgresDatabase } from "../../../src/platform/storage/scaled/postgres.ts";
import { type Figure, milliseconds } from "../figures.ts";
import { callTurns, FIX_CONFIG } from "../main-job.ts";
import { type Env, type Processes, withProcesses } from "../processes.ts";
import { seedGoals } from "../seed-goals.ts";
import { maintainerOf } from "./pull-requests.ts";
import { interleave, mustEqual } from "./rounds.ts";
import { countRows, queryOf, until, untilSettled } from "./stage.ts";

const [WARM_UP, ROUNDS] = [10, 41];
const REPOSITORIES = 100;

/** Two deployments side by side, which differ only in how many tasks they hold. */
export function claim(): Promise<Figure[]> {
  return withProcesses(async (processes) => {
    const sides = { small: await deployment(processes, 1000), large: await deployment(processes, 100_000) };
    await interleave(WARM_UP, sides);
    const { figure, ratio } = await interleave(ROUNDS, sides);
    return [ratio("claim_time_100k_vs_1k", "large", "small"), figure("claim_time_100k", "large", "ms")];
  });
}

/** Gives a function that times one claim. Those that are claimed are real goals, since a claim reads their issues. */
async function deployment(processes: Processes, tasks: number) {
  const { github, env } = await processes.sandbox(true);
  const database = { query: queryOf(env) };
  const withWorkers = await processes.serve(env);
  const maintainer = maintainerOf(github);
  const name = await maintainer.createRepository("claimed", FIX_CONFIG);
  const real = WARM_UP + ROUNDS;
  for (let number = 1; number <= real; number++) {
    await maintainer.api("POST", `/repos/${name}/issues`, { title: "A bug", body: "It breaks." });
    await maintainer.api("POST", `/repos/${name}/issues/${number}/comments`, { body: "/fixloop fix" });
  }
  await until("every goal is queued", async () => (await countRows(database, "tasks")) === real);
  await untilSettled(database);
  await withWorkers.stop();

  await addWaitingTasks(env, tasks - real);
  mustEqual("Open tasks", await countRows(database, "tasks where state in ('gated', 'throttled', 'eligible')"), tasks);
  await processes.serve(env, "--no-workers");
  return () => milliseconds(() => callTurns(env, "claim"));
}

/** All older than the real ones: nine in ten gated or throttled, and the rest eligible but behind them in line. */
async function addWaitingTasks(env: Env, count: number) {
  const pool = connectPostgres(`${env.DATABASE_URL}`, { max: 1 });
  const repositories = Array.from({ length: REPOSITORIES }, (_, n) => ({ id: 1e9 + n, full_name: `others/${n}` }));
  const [seeded, lot] = ["repository_id >= 1e9", "abs(hashtext(id::text) % 20)"];
  try {
    await seedGoals(postgresDatabase(pool), repositories, count);
    await pool.unsafe(`update goals set ended_at = null, ending = null, stage = 'queued' where ${seeded}`);
    await pool.unsafe(`
      update tasks set state = case when ${lot} < 9 then 'gated' when ${lot} < 18 then 'throttled' else 'eligible' end,
        fair_order = case when ${lot} < 18 then 0 else 1000 end
      where ${seeded}`);
    await pool.unsafe("vacuum analyze goals, tasks");
  } finally {
    await pool.end();
  }
}
