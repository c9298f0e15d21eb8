import { execa, type Options, type ResultPromise } from "execa";

export const MAIN = "dist/src/cli/main.js";

const { TEST_DATABASE_URL, TEST_REDIS_URL } = process.env;

/** As under `.ci/with-services`. */
export const HAS_SERVICES = Boolean(TEST_DATABASE_URL && TEST_REDIS_URL);

export type Env = Record<string, string>;

export interface Started {
  child: ResultPromise;
  /** The first thing that it printed. */
  greeting: string;
  stop(): Promise<void>;
}

/** The Node processes of one benchmark. */
export class Processes {
  readonly #stops: Started["stop"][] = [];

  async start(args: string[], env: Env = {}, options: Options = {}): Promise<Started> {
    const child = execa(process.execPath, args, { ...options, env, reject: false, stderr: "inherit" });
    const stop = async () => {
      child.kill();
      await child;
    };
    this.#stops.unshift(stop);
    const greeting = await new Promise<string>((resolve, reject) => {
      child.stdout?.once("data", (chunk) => resolve(String(chunk).trim()));
      child.once("exit", () => reject(new Error(`${args.slice(0, 2).join(" ")} ended before it was ready`)));
    });
    return { child: child as ResultPromise, greeting, stop };
  }

  /** A simulator and an empty deployment, with production's timers. Only writes are not spaced out. */
  async sandbox(scaled = HAS_SERVICES): Promise<{ github: string; env: Env }> {
    const services = scaled ? ["--database-url", `${TEST_DATABASE_URL}`, "--redis-url", `${TEST_REDIS_URL}`] : [];
    const { greeting } = await this.start([MAIN, "sandbox", "--json", "--no-app", ...services]);
    const { github, env } = JSON.parse(greeting);
    for (const name of Object.keys(env)) if (name.endsWith("_SECONDS")) env[name] = "";
    return { github, env: { ...env, FIXLOOP_WRITE_INTERVAL_SECONDS: "0", LOG_LEVEL: "warn" } };
  }

  serve(env: Env, ...flags: string[]) {
    return this.start([MAIN, "serve", ...flags], env);
  }

  async stop() {
    for (const stop of this.#stops.splice(0)) await stop();
  }
}

export async function withProcesses<Result>(work: (processes: Processes) => Promise<Result>): Promise<Result> {
  const processes = new Processes();
  try {
    return await work(processes);
  } finally {
    await processes.stop();
  }
}
