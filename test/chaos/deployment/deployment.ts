import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import type { Cleanup } from "../../../src/platform/storage/cleanup.ts";
import type { Query } from "../checker/database.ts";
import { startBalancer } from "./balancer.ts";
import { Child, type Launch } from "./child.ts";
import { startServices } from "./services.ts";
import { type Role, Supervised } from "./supervised.ts";

const ROLES: Record<"scaled" | "embedded", Role[]> = {
  scaled: ["serve", "serve", "worker", "worker", "runner", "runner", "runner"],
  embedded: ["serve", "runner", "runner"],
};
const READY = /^(Fixloop is (serving|working)|Waiting for turns)/;
const SETTINGS = {
  PORT: "0",
  LOG_LEVEL: "error",
  FIXLOOP_MONITOR_SECONDS: "40",
  FIXLOOP_CHECKS_QUIET_SECONDS: "0.2",
  FIXLOOP_CHECKS_SETTLE_SECONDS: "2",
};

interface Setting {
  /** The folder that holds `dist`. */
  root: string;
  folder: string;
  cleanup: Cleanup;
  signal: AbortSignal;
  fail(error: unknown): void;
}

export type Deployment = Awaited<ReturnType<typeof deploy>>;

/** The simulator, the App and its runners, each a process of the built CLI. */
export async function deploy(kind: keyof typeof ROLES, { root, folder, cleanup, signal, fail }: Setting) {
  const services = kind === "scaled" ? await startServices(cleanup) : undefined;
  const fixloop = (args: string[], env: Record<string, string>, ready = READY): Launch => ({
    command: [process.execPath, join(root, "dist/src/cli/main.js"), ...args],
    // None of the caller's settings may reach them, and none of their files may lie elsewhere.
    env: { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, ...env },
    ready,
  });

  const storage = services ? ["--database-url", services.databaseUrl, "--redis-url", services.redisUrl] : [];
  const sandbox = new Child(fixloop(["sandbox", "--no-app", "--json", ...storage], {}, /^\{"github"/));
  cleanup.add(() => sandbox.kill("group"));
  const announcement = await sandbox.ready;
  if (!announcement) throw new Error(`The simulator does not start:\n${sandbox.lastOutput}`);
  const { github, env } = JSON.parse(announcement);

  const loggedErrors: string[] = [];
  function launch(role: Role, index: number): Launch {
    const own = join(folder, `${role}-${index}`);
    if (role === "runner") {
      const host = ["--host", "command", "--command", 'sh "$AGENT"', "--env", "AGENT", "--isolation", "none"];
      const { FIXLOOP_URL, FIXLOOP_TOKEN } = env;
      const variables = { FIXLOOP_URL, FIXLOOP_TOKEN, AGENT: resolve("test/chaos/workload/agent.sh") };
      return fixloop(["agent", ...host, "--concurrency", "2", "--work-dir", own], variables);
    }
    const args = services && role === "serve" ? [role, "--no-workers"] : [role];
    return {
      ...fixloop(args, { ...env, ...SETTINGS, ...(services && { FIXLOOP_DATA_DIR: own }) }),
      onLine: (line) => void loggedErrors.push(...(/"msg":"([^"]*)"/.exec(line)?.slice(1) ?? [])),
    };
  }

  const crashes: string[] = [];
  const processes = ROLES[kind].map(
    (role, index) => new Supervised(role, launch(role, index), (output) => crashes.push(`A ${role} said:\n${output}`)),
  );
  const servers = processes.filter(({ role }) => role === "serve");
  const balancer = await startBalancer(Number(env.PORT), () =>
    servers.flatMap(({ readyLine }) => /http:\S+/.exec(readyLine ?? "") ?? []),
  );
  cleanup.add(balancer.close);
  cleanup.add(() => Promise.all(processes.map((each) => each.stop())));

  async function bringUp(some: Supervised[]): Promise<void> {
    for (const each of some) each.keepUp().catch(fail);
    while (!some.every(({ readyLine }) => readyLine)) await sleep(50, undefined, { signal });
  }
  await bringUp(processes);

  /** The embedded database has one owner at a time, so the App makes way. */
  async function withEmbedded<Result>(read: (query: Query) => Promise<Result>): Promise<Result> {
    await Promise.all(servers.map((server) => server.stop()));
    const database = await PGlite.create(join(env.FIXLOOP_DATA_DIR, "database/postgres"));
    const result = await read(async (text) => (await database.query(text)).rows).finally(() => database.close());
    await bringUp(servers);
    return result;
  }

  async function cpuSeconds(): Promise<Record<string, number>> {
    const { user, system } = process.cpuUsage(cpuAtStart);
    const seconds: Record<string, number> = { simulator: sandbox.cpuSeconds, workload: (user + system) / 1e6 };
    for (const { role, cpuSeconds } of processes) seconds[role] = (seconds[role] ?? 0) + cpuSeconds;
    const all = Object.entries({ ...seconds, ...(await services?.cpuSeconds()) });
    return Object.fromEntries(all.map(([name, value]) => [name, Math.round(value)]));
  }
  const cpuAtStart = process.cpuUsage();

  return {
    github: github as string,
    processes,
    services,
    crashes,
    loggedErrors,
    acknowledged: balancer.acknowledged,
    withDatabase: services?.withDatabase ?? withEmbedded,
    cpuSeconds,
  };
}
