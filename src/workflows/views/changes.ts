import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../../kernel/transaction.ts";
import { changesSince } from "../../kernel/views/board.ts";
import { later, SECOND } from "../../platform/clock.ts";

const LOOK_EVERY = SECOND / 2;
/** A change is dated when its transaction begins, by a clock that may not be ours. */
const LOOK_BACK = 30 * SECOND;

type Listener = (repositoryIds: number[]) => void;

/** Tells open pages whose goals have changed. One query serves them all, and none runs while nobody is looking. */
export class ChangeFeed {
  readonly #store: Store;
  readonly #listeners = new Set<Listener>();
  #running = false;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Returns the way to stop listening. */
  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    if (!this.#running) void this.#watch();
    return (): void => void this.#listeners.delete(listener);
  }

  async #watch(): Promise<void> {
    const { db, clock, log } = this.#store;
    this.#running = true;
    for (let known = new Set<string>(); this.#listeners.size > 0; await sleep(LOOK_EVERY, undefined, { ref: false })) {
      try {
        const recent = await changesSince(db, later(clock(), -LOOK_BACK));
        const changed = recent.filter(({ change }) => !known.has(change)).map(({ repository_id }) => repository_id);
        known = new Set(recent.map(({ change }) => change));
        if (changed.length > 0) for (const listener of this.#listeners) listener(changed);
      } catch (err) {
        log.debug({ err }, "Could not look for changes");
      }
    }
    this.#running = false;
  }
}
