import { type Store, wake } from "../kernel/transaction.ts";
import { gatheringTimes } from "../policy/lifecycle/gathering.ts";
import type { Reduced } from "./reduce.ts";

interface Gathering {
  subjects: Set<string>;
  pause: NodeJS.Timeout;
}

/**
 * Wakes the workers for stored deliveries. A repository's first hint does so at once. Those that pour in behind it are
 * gathered until they pause, since a read made meanwhile would only have to be made again.
 */
export class PacedWakes {
  readonly #store: Store;
  readonly #gatherings = new Map<number | undefined, Gathering>();

  constructor(store: Store) {
    this.#store = store;
  }

  add({ queue, subject, facts }: Reduced): void {
    // Somebody is waiting for a command, and other work may be waiting for a merge or an issue's end.
    if (queue === "lifecycle" && facts.action !== "closed") this.#hint(facts.repository?.id, subject);
    else if (queue) wake(this.#store, queue, subject);
  }

  #hint(repositoryId: number | undefined, subject: string): void {
    const gathering = this.#gatherings.get(repositoryId);
    if (gathering) {
      gathering.subjects.add(subject);
      gathering.pause.refresh();
      return;
    }
    wake(this.#store, "lifecycle", subject);
    this.#gather(repositoryId);
  }

  /** A process that ends meanwhile leaves the wake-ups to the sweep. */
  #gather(repositoryId: number | undefined): void {
    const subjects = new Set<string>();
    const release = (): void => {
      for (const timer of [pause, deadline]) clearTimeout(timer);
      this.#gatherings.delete(repositoryId);
      for (const subject of subjects) wake(this.#store, "lifecycle", subject);
    };
    const { pauseMs, longestMs } = gatheringTimes(this.#store.timers);
    const pause = setTimeout(release, pauseMs).unref();
    const deadline = setTimeout(release, longestMs).unref();
    this.#gatherings.set(repositoryId, { subjects, pause });
  }
}
