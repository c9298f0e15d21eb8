import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { cpuSecondsOf } from "./cpu.ts";

const KEPT_LINES = 30;

export interface Launch {
  command: [string, ...string[]];
  env: Record<string, string | undefined>;
  /** The line with which it says that it is ready. */
  ready: RegExp;
  onLine?(line: string): void;
}

/** One process, in a group of its own: Ctrl-C reaches only the run, which then ends its children in order. */
export class Child {
  /** The ready line, or nothing if it ended first. */
  readonly ready: Promise<string | undefined>;
  readonly ended: Promise<unknown>;
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #lines: string[] = [];
  #cpuSeconds = 0;

  constructor({ command: [program, ...args], env, ready, onLine }: Launch) {
    this.#process = spawn(program, args, { env, detached: true });
    this.ended = once(this.#process, "close").catch((error) => this.#lines.push(String(error)));
    this.ready = new Promise((resolve) => {
      for (const input of [this.#process.stdout, this.#process.stderr]) {
        createInterface({ input }).on("line", (line) => {
          if (this.#lines.push(line) > KEPT_LINES) this.#lines.shift();
          if (ready.test(line)) resolve(line);
          onLine?.(line);
        });
      }
      void this.ended.then(() => resolve(undefined));
    });
  }

  get lastOutput(): string {
    return this.#lines.join("\n");
  }

  get cpuSeconds(): number {
    if (this.#pid) this.#cpuSeconds = cpuSecondsOf(this.#pid);
    return this.#cpuSeconds;
  }

  /** `kill -9`, of the process alone or with its group. */
  async kill(reach: "process" | "group"): Promise<void> {
    const pid = this.#pid;
    if (pid) {
      this.#cpuSeconds = cpuSecondsOf(pid);
      process.kill(reach === "group" ? -pid : pid, "SIGKILL");
    }
    await this.ended;
  }

  /** For a process that ends with its input. */
  async hangUp(): Promise<void> {
    this.#process.stdin.destroy();
    await this.ended;
  }

  /** Only while it lives: afterwards the number may be somebody else's. */
  get #pid(): number | undefined {
    const { pid, exitCode, signalCode } = this.#process;
    return exitCode === null && signalCode === null ? pid : undefined;
  }
}
