import { once } from "node:events";
import { execa } from "execa";

export const MAIN = "dist/src/cli/main.js";

const { TEST_DATABASE_URL, TEST_REDIS_URL } = process.env;

/** The Node processes of one benchmark. */
export class Processes {
  readonly #children: ReturnType<typeof execa>[] = [];

  /** Gives the first thing that it prints. */
  async start(args: string[], env = {}) {
    const child = execa(process.execPath, args, { env, reject: false, stderr: "inherit" });
    this.#children.unshift(child);
    return String((await once(child.stdout as NodeJS.ReadableStream, "data"))[0]).trim();
  }

  /** A simulator and an empty deployment: scaled under `.ci/with-services`, else embedded. */
  async sandbox(): Promise<{ github: string; env: Record<string, string> }> {
    const scaled =
      TEST_DATABASE_URL && TEST_REDIS_URL ? ["--database-url", TEST_DATABASE_URL, "--redis-url", TEST_REDIS_URL] : [];
    return JSON.parse(await this.start([MAIN, "sandbox", "--json", "--no-app", ...scaled]));
  }

  /** With production's timers where the sandbox's would add work in the background. */
  serve(env: Record<string, string>) {
    const timers = { FIXLOOP_MONITOR_SECONDS: "3600", FIXLOOP_SWEEP_SECONDS: "15", FIXLOOP_ACCESS_SECONDS: "60" };
    return this.start([MAIN, "serve"], { ...env, ...timers, LOG_LEVEL: "warn" });
  }

  async stop() {
    for (const child of this.#children.splice(0)) {
      child.kill();
      await child;
    }
  }
}
