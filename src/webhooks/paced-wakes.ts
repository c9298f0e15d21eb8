import { type Store, wake } from "../kernel/transaction.ts";
import type { Reduced } from "./reduce.ts";

/**
 * Wakes the workers for stored deliveries. A subject's first hint does so at once, and those that follow within a
 * short rest share one wake-up at its end: each would cost more than storing it did, and then a read of GitHub.
 */
export class PacedWakes {
  readonly #store: Store;
  /** Whether another hint has come since the rest began. */
  readonly #resting = new Map<string, boolean>();

  constructor(store: Store) {
    this.#store = store;
  }

  add({ queue, subject, facts }: Reduced): void {
    // Somebody is waiting for a command, and other work may be waiting for a merge or an issue's end.
    if (queue === "lifecycle" && facts.action !== "closed") this.#hint(subject);
    else if (queue) wake(this.#store, queue, subject);
  }

  #hint(subject: string): void {
    if (this.#resting.has(subject)) return void this.#resting.set(subject, true);
    wake(this.#store, "lifecycle", subject);
    this.#resting.set(subject, false);
    // A process that ends meanwhile leaves the wake-up to the sweep.
    setTimeout(() => this.#endRest(subject), this.#store.timers.retryMs).unref();
  }

  #endRest(subject: string): void {
    const isWanted = this.#resting.get(subject);
    this.#resting.delete(subject);
    if (isWanted) this.#hint(subject);
  }
}
