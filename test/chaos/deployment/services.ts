import { execa } from "execa";
import { Redis } from "ioredis";
import postgres from "postgres";
import type { Cleanup } from "../../../src/platform/storage/cleanup.ts";
import type { Query } from "../checker/database.ts";
import { Child } from "./child.ts";
import { cpuSecondsOf } from "./cpu.ts";

const ANNOUNCE = 'echo "ready $TEST_DATABASE_URL $TEST_REDIS_URL $TEST_PG_CTL"; exec cat';
const POSTGRES_PIDS = `
  select pid from pg_stat_activity union select split_part(pg_read_file('postmaster.pid'), E'\\n', 1)::int`;

export type Services = Awaited<ReturnType<typeof startServices>>;

/** A Postgres and a Redis of the run's own. They end with it, even if it is killed. */
export async function startServices(cleanup: Cleanup) {
  const child = new Child({ command: [".ci/with-services", "sh", "-c", ANNOUNCE], env: process.env, ready: /^ready / });
  cleanup.add(() => child.hangUp());
  const [, databaseUrl = "", redisUrl = "", pgCtl = ""] = /^ready (\S+) (\S+) (.+)/.exec(`${await child.ready}`) ?? [];
  if (!pgCtl) throw new Error(child.lastOutput);

  let restarts = Promise.resolve();
  let pastCpuSeconds = 0;
  cleanup.add(() => restarts.catch(() => {}));

  async function withDatabase<Result>(read: (query: Query) => Promise<Result>): Promise<Result> {
    const sql = postgres(databaseUrl, { max: 1 });
    return read(async (text) => [...(await sql.unsafe(text))]).finally(() => sql.end());
  }

  async function withRedis<Result>(use: (redis: Redis) => Promise<Result>): Promise<Result> {
    const redis = new Redis(redisUrl);
    return use(redis).finally(() => redis.disconnect());
  }

  async function postgresCpuSeconds(): Promise<number> {
    const rows = await withDatabase((query) => query(POSTGRES_PIDS));
    return rows.reduce((sum, { pid }) => sum + cpuSecondsOf(pid), pastCpuSeconds);
  }

  return {
    databaseUrl,
    redisUrl,
    withDatabase,
    /** `immediate` is a crash: Postgres recovers from its log. */
    restartPostgres(mode: "fast" | "immediate"): Promise<void> {
      restarts = restarts.then(async () => {
        pastCpuSeconds = await postgresCpuSeconds();
        await execa(pgCtl, ["restart", "--wait", `--mode=${mode}`], { detached: true });
      });
      return restarts;
    },
    /** As a restart without persistence leaves it: no key, no script and no connection. */
    async wipeRedis(): Promise<void> {
      await withRedis((redis) => redis.pipeline().flushall().script("FLUSH").client("KILL", "TYPE", "NORMAL").exec());
    },
    async cpuSeconds() {
      const redisPid = /process_id:(\d+)/.exec(await withRedis((redis) => redis.info("server")))?.[1];
      return { postgres: await postgresCpuSeconds(), redis: cpuSecondsOf(Number(redisPid)) };
    },
  };
}
