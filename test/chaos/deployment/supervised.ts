import { setTimeout as sleep } from "node:timers/promises";
import { Child, type Launch } from "./child.ts";

/** A process that starts while Postgres is down may exit at once. */
const FAILED_STARTS = 20;

export type Role = "serve" | "worker" | "runner";

/** A Fixloop process that is started again whenever it ends, as systemd or Docker would. */
export class Supervised {
  readonly role: Role;
  /** Its ready line, while it is up. */
  readyLine: string | undefined;
  readonly #launch: Launch;
  readonly #onCrash: (output: string) => void;
  #child: Child | undefined;
  #pastCpuSeconds = 0;
  #wanted = false;
  #supervision: Promise<void> = Promise.resolve();

  constructor(role: Role, launch: Launch, onCrash: (output: string) => void) {
    this.role = role;
    this.#launch = launch;
    this.#onCrash = onCrash;
  }

  get cpuSeconds(): number {
    return this.#pastCpuSeconds + (this.#child?.cpuSeconds ?? 0);
  }

  /** Resolves once it is stopped, and rejects if it will not start. */
  keepUp(): Promise<void> {
    this.#wanted = true;
    this.#supervision = this.#supervise();
    return this.#supervision;
  }

  async kill(reach: "process" | "group"): Promise<void> {
    this.readyLine = undefined;
    await this.#child?.kill(reach);
  }

  async stop(): Promise<void> {
    this.#wanted = false;
    await this.kill("group");
    await Promise.allSettled([this.#supervision]);
  }

  async #supervise(): Promise<void> {
    for (let failures = 0; this.#wanted; ) {
      this.#pastCpuSeconds = this.cpuSeconds;
      const child = new Child(this.#launch);
      this.#child = child;
      this.readyLine = await child.ready;
      failures = this.readyLine ? 0 : failures + 1;
      await child.ended;
      if (this.readyLine && this.#wanted) this.#onCrash(child.lastOutput);
      this.readyLine = undefined;
      if (failures === FAILED_STARTS) throw new Error(`A ${this.role} does not start:\n${child.lastOutput}`);
      if (failures > 0 && this.#wanted) await sleep(500);
    }
  }
}
