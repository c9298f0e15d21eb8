import { type Store, wake } from "../kernel/transaction.ts";
import { gatheringTimes, URGENT_ACTION } from "../policy/lifecycle/gathering.ts";
import type { Reduced } from "./reduce.ts";

/** A burst about this many subjects is a storm. */
const STORM_SUBJECTS = 10;

interface Gathering {
  subjects: Set<string>;
  began: number;
  lastHint: number;
}

/**
 * Wakes the workers for stored deliveries. A repository's first hint does so at once. Those that pour in behind it are
 * gathered until they pause, since a read made meanwhile would only have to be made again.
 */
export class PacedWakes {
  readonly #store: Store;
  readonly #gatherings = new Map<number | undefined, Gathering>();
  /** Storms pause together: while several repositories take turns, a gap in one of them is no end. */
  #lastStormHint = 0;

  constructor(store: Store) {
    this.#store = store;
  }

  add({ queue, subject, facts }: Reduced): void {
    if (queue === "lifecycle" && facts.action !== URGENT_ACTION) this.#hint(facts.repository?.id, subject);
    else if (queue) wake(this.#store, queue, subject);
  }

  #hint(repositoryId: number | undefined, subject: string): void {
    const now = performance.now();
    const gathering = this.#gatherings.get(repositoryId);
    if (gathering) {
      gathering.lastHint = now;
      if (gathering.subjects.add(subject).size >= STORM_SUBJECTS) this.#lastStormHint = now;
      return;
    }
    wake(this.#store, "lifecycle", subject);
    const fresh: Gathering = { subjects: new Set(), began: now, lastHint: now };
    this.#gatherings.set(repositoryId, fresh);
    this.#releaseWhenDue(repositoryId, fresh);
  }

  /** A process that ends meanwhile leaves the wake-ups to the sweep. */
  #releaseWhenDue(repositoryId: number | undefined, gathering: Gathering): void {
    const { subjects, began, lastHint } = gathering;
    const { pauseMs, longestMs } = gatheringTimes(this.#store.timers);
    const quietSince = subjects.size >= STORM_SUBJECTS ? this.#lastStormHint : lastHint;
    const waitMs = Math.min(quietSince + pauseMs, began + longestMs) - performance.now();
    if (waitMs > 0) {
      setTimeout(() => this.#releaseWhenDue(repositoryId, gathering), waitMs).unref();
      return;
    }
    this.#gatherings.delete(repositoryId);
    for (const subject of subjects) wake(this.#store, "lifecycle", subject);
  }
}
