import { seededRandom } from "../../../src/simulator/control/random.ts";
import { deal } from "../deck.ts";
import type { Deployment } from "../deployment/deployment.ts";
import type { Simulator } from "../simulator.ts";
import type { Fault } from "./catalogue.ts";

/** A fault that has not struck by now stays armed, but the next is no longer kept waiting. */
const EXPECTED_WITHIN_MS = 1500;
const PROVOCATION_MS = 10_000;

/** Sets off faults in step with the work, and counts those that strike. */
export class Injector {
  /** The kind of each. */
  readonly struck: string[] = [];
  readonly simulator: Simulator;
  readonly deployment: Deployment;
  readonly #seed: number;
  readonly #random: () => number;
  readonly #fail: (error: unknown) => void;
  readonly #armed = { requests: 0, deliveries: 0 };
  readonly #underWay = new Map<Promise<unknown>, number>();
  readonly #awaitedStatuses = new Set<number>();
  #arming: Promise<unknown> = Promise.resolve();
  #stopped = false;

  constructor(simulator: Simulator, deployment: Deployment, seed: number, fail: (error: unknown) => void) {
    this.simulator = simulator;
    this.deployment = deployment;
    this.#seed = seed;
    this.#random = seededRandom(seed);
    this.#fail = fail;
  }

  /** Keeps the count up with `due`, until stopped. */
  async inject(faults: Fault[], due: () => number): Promise<void> {
    const expected = () => [...this.#underWay.values()].filter((by) => by > Date.now()).length;
    for (const { kind, strike } of deal(faults, this.#seed)) {
      await this.simulator.until(() => this.#stopped || this.struck.length + expected() < due());
      if (this.#stopped) return;
      const outcome: Promise<unknown> = strike(this)
        .then((struck) => struck && this.struck.push(kind), this.#fail)
        .finally(() => this.#underWay.delete(outcome));
      this.#underWay.set(outcome, Date.now() + EXPECTED_WITHIN_MS);
      await this.simulator.pause(50);
    }
  }

  /** Withdraws what has not struck, and waits until every process is back. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#underWay.keys());
    await this.simulator.control("DELETE", "/faults");
    await this.simulator.until(() => this.deployment.processes.every(({ readyLine }) => readyLine));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.#random() * items.length)] as Item;
  }

  /** Adds a rule to the simulator. It has struck once it is used up. */
  async arm(list: "requests" | "deliveries", rule: { count?: number; [field: string]: unknown }): Promise<boolean> {
    const index = this.#armed[list]++;
    // One at a time, since the simulator knows a rule by its place.
    this.#arming = this.#arming.then(() => this.simulator.control("POST", `/faults/${list}`, rule));
    await this.#arming;
    return this.#whether(() => this.simulator.strikes[list][index] === (rule.count ?? 1));
  }

  /** What `cause` does has struck once the App is answered with `status`, so two of a kind never overlap. */
  async provoke(status: number, cause: () => Promise<unknown>, undo?: () => Promise<unknown>): Promise<boolean> {
    if (this.#awaitedStatuses.has(status)) return false;
    this.#awaitedStatuses.add(status);
    const answers = () => this.simulator.statuses.get(status) ?? 0;
    const before = answers();
    await cause();
    const struck = await this.#whether(() => answers() > before, PROVOCATION_MS);
    await undo?.();
    this.#awaitedStatuses.delete(status);
    return struck;
  }

  async #whether(hasStruck: () => boolean, ms?: number): Promise<boolean> {
    await this.simulator.until(() => this.#stopped || hasStruck(), ms);
    return hasStruck();
  }
}
