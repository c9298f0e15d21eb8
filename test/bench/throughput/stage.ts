import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connectPostgres } from "../../../src/platform/storage/scaled/postgres.ts";
import { type Env, MAIN, type Processes, withProcesses } from "../processes.ts";
import { openPullRequests, type PullRequest } from "./pull-requests.ts";

const PULL_REQUESTS = 500;
const PATIENCE_MS = 10 * 60_000;

/** A simulator, and a deployment's database in which every one of these pull requests is watched. */
export interface Stage {
  github: string;
  env: Env;
  webhookUrl: string;
  pulls: PullRequest[];
  query(statement: string): Promise<any[]>;
}

/** No Fixloop process is left running: each part starts those that it needs. */
export async function scaledStage(processes: Processes): Promise<Stage> {
  const { github, env } = await processes.sandbox(true);
  const query = queryOf(env);
  return withProcesses(async (setUp) => {
    await setUp.serve(env);
    return setStage({ github, env, query }, PULL_REQUESTS);
  });
}

export async function setStage(base: Pick<Stage, "github" | "env" | "query">, count: number): Promise<Stage> {
  const pulls = await openPullRequests(base.github, count);
  const stage = { ...base, webhookUrl: `${base.env.FIXLOOP_URL}${base.env.WEBHOOK_PATH}`, pulls };
  await until("every pull request is watched", async () => (await countRows(stage, "goals")) === count);
  await untilSettled(stage);
  return stage;
}

/** Its connection closes when idle, so that nothing has to. */
export function queryOf(env: Env): Stage["query"] {
  const pool = connectPostgres(`${env.DATABASE_URL}`, { max: 1, idle_timeout: 1 });
  return (statement) => pool.unsafe(statement);
}

/** The scaled deployment as it is meant to be run: one process that serves, and one that works. */
export async function startScaled(processes: Processes, env: Env) {
  const [serve, worker] = await Promise.all([
    processes.serve(env, "--no-workers"),
    processes.start([MAIN, "worker"], env),
  ]);
  return { serve, worker };
}

export async function countRows({ query }: Pick<Stage, "query">, rows: string): Promise<number> {
  return (await query(`select count(*) from ${rows}`))[0].count;
}

/** Fixloop has handled every delivery, and has made every write that they called for. */
export function untilSettled({ query }: Pick<Stage, "query">) {
  // The order makes Postgres use the index. A scan of all deliveries at each look would slow down what is timed.
  const pending = `(select 1 from inbox where due_at is not null order by queue, subject limit 1)
    union all select 1 from effects where state = 'pending' limit 1`;
  return until("Fixloop has settled", async () => (await query(pending)).length === 0);
}

export async function until(what: string, holds: () => Promise<boolean>) {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting until ${what}`);
    await sleep(50);
  }
}

export function script(name: string) {
  return fileURLToPath(new URL(`${name}.js`, import.meta.url));
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
