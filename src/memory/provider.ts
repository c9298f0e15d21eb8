import type { Lane, ProviderName } from "../protocol/memory.ts";

export interface MemoryDocument {
  /** From a digest of the content, so a document never changes. */
  id: string;
  /** From what says most about the document to what says least. */
  title: string;
  gist: string;
  body: string;
}

/** An index of one repository. It only finds ids: what they stand for is in our own rows and in git. */
export interface MemoryProvider {
  name: ProviderName;
  /** Tells one server's index from another's. */
  store: string;
  /** How many documents one call of `put` or `remove` should be given. */
  batchSize: number;
  /** Both are safe to repeat. */
  put(lane: Lane, documents: MemoryDocument[]): Promise<void>;
  remove(lane: Lane, ids: string[]): Promise<void>;
  /** Best first, and at most `limit`. */
  search(lane: Lane, query: string, limit: number, signal: AbortSignal): Promise<string[]>;
}

/** Its message is fit to show to the operator. */
export class MemoryError extends Error {
  override readonly name = "MemoryError";
}
