import { type Figure, milliseconds } from "../figures.ts";
import { callTurns, FIX_CONFIG } from "../main-job.ts";
import { type Processes, withProcesses } from "../processes.ts";
import { maintainerOf } from "./pull-requests.ts";
import { interleave, mustEqual } from "./rounds.ts";
import { countRows, queryOf, type Stage, until, untilSettled } from "./stage.ts";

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

  await addWaitingTasks(database, tasks - real);
  mustEqual("Open tasks", await countRows(database, "tasks where state in ('gated', 'throttled', 'eligible')"), tasks);
  await processes.serve(env, "--no-workers");
  return () => milliseconds(() => callTurns(env, "claim"));
}

/** Copies of a real goal, all older: nine in ten gated or throttled, and the rest eligible but behind it in line. */
async function addWaitingTasks({ query }: Pick<Stage, "query">, count: number) {
  const copy = (table: string, copies: number, changes: string) =>
    query(`
      insert into ${table} select made.*
      from (select ${table} as model from ${table} order by ctid limit 1) real, generate_series(1, ${copies}) n,
        jsonb_populate_record(model, jsonb_build_object(${changes})) made`);
  const [id, old] = ["md5(n::text)", "'created_at', '2020-01-01'"];
  const home = `'repository_id', 1000000001 + n % ${REPOSITORIES}`;
  const state = "case when n % 20 < 9 then 'gated' when n % 20 < 18 then 'throttled' else 'eligible' end";
  const place = "case when n % 20 < 18 then 0 else 1000 + n end";
  await copy("repositories", REPOSITORIES, "'id', 1000000000 + n, 'full_name', 'others/' || n");
  await copy("goals", count, `'id', ${id}, ${home}, ${old}, 'number', n`);
  await copy(
    "tasks",
    count,
    `'id', ${id}, ${home}, ${old}, 'goal_id', ${id}, 'state', ${state}, 'fair_order', ${place}`,
  );
  await query("vacuum analyze");
}
