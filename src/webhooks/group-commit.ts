import { addEntries, type NewEntry } from "../kernel/inbox.ts";
import type { Database } from "../kernel/transaction.ts";

const LARGEST_BATCH = 1000;

interface Batch {
  entries: NewEntry[];
  committed: Promise<void>;
}

/** Deliveries that arrive while one insert is on its way to disk share the next, so a burst costs few flushes. */
export class GroupCommit {
  readonly #db: Database;
  #gathering: Batch | undefined;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(db: Database) {
    this.#db = db;
  }

  /** Resolves once the entry is durable. */
  add(entry: NewEntry): Promise<void> {
    if (!this.#gathering || this.#gathering.entries.length >= LARGEST_BATCH) this.#gathering = this.#startBatch();
    this.#gathering.entries.push(entry);
    return this.#gathering.committed;
  }

  #startBatch(): Batch {
    const entries: NewEntry[] = [];
    const committed = this.#previous.then(() => this.#commit(entries));
    this.#previous = committed.catch(() => {});
    return { entries, committed };
  }

  async #commit(entries: NewEntry[]): Promise<void> {
    if (this.#gathering?.entries === entries) this.#gathering = undefined;
    await addEntries(this.#db, entries);
  }
}
