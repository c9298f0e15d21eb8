import type { Effect } from "../../kernel/effects.ts";
import type { Tx } from "../../kernel/transaction.ts";
import type { Intent, Receipt } from "../../platform/documents.ts";
import type { Goal, Repository } from "../../policy/goal/state.ts";
import type { App } from "../app.ts";

export type IntentTo<Kind extends Intent["kind"]> = Extract<Intent, { kind: Kind }>;

export interface Job<Wanted extends Intent = Intent> {
  app: App;
  repository: Repository;
  effect: Effect;
  intent: Wanted;
}

export type Send = () => Promise<Receipt>;

/** One kind of write. Locking, authority, pacing and retries are the same for all, and are not its concern. */
export interface Handler<Wanted extends Intent = Intent> {
  /** Looks on GitHub for a write whose fate is unknown. Absent where the write is safe to repeat. */
  find?(job: Job<Wanted>): Promise<Receipt | undefined>;
  /** For a write that does not go to GitHub, and so keeps its own time instead of GitHub's pace. */
  notBefore?(job: Job<Wanted>): Promise<Date> | Date;
  /** Does the slow part, so that the write follows the check of its authority at once. Nothing: it is not wanted. */
  prepare(job: Job<Wanted>): Promise<Send | undefined> | Send;
  /** What is kept of the intent once the write is over, where that is not all of it. */
  remains?(intent: Wanted): Wanted;
  /** What the write means for its goal. Commits with the receipt. */
  settle?(tx: Tx, goal: Goal, job: Job<Wanted>, receipt: Receipt): Promise<void>;
}
