import { SECOND } from "../platform/clock.ts";

const CALLS_PER_SECOND = 1000;
export const CALLS_IN_A_BURST = 10_000;
/** For each route, so that long polls leave room for heartbeats and results. */
export const MAX_OPEN_CALLS = 500;
const MAX_HELD_BYTES = 32 * 1024 * 1024;
export const MAX_FIRST_LOOKUPS = 1000;

/** The same call will be welcome in a moment. The message is for the caller. */
export class OverQuota extends Error {}

/** What one token has used. */
export class Quota {
  readonly #open = new Map<string, number>();
  #heldBytes = 0;
  #calls = CALLS_IN_A_BURST;
  #refilledAt = performance.now();

  countCall(): void {
    const now = performance.now();
    this.#calls = Math.min(CALLS_IN_A_BURST, this.#calls + ((now - this.#refilledAt) / SECOND) * CALLS_PER_SECOND);
    this.#refilledAt = now;
    if (this.#calls < 1) throw new OverQuota(`This token makes more than ${CALLS_PER_SECOND} calls a second.`);
    this.#calls--;
  }

  /** Returns what ends the call. */
  open(route: string): () => void {
    const add = (calls: number): void => void this.#open.set(route, (this.#open.get(route) ?? 0) + calls);
    if (this.#open.get(route) === MAX_OPEN_CALLS)
      throw new OverQuota(`This token has ${MAX_OPEN_CALLS} calls to this route open already.`);
    add(1);
    return (): void => add(-1);
  }

  /** Returns what lets go of the body. */
  hold(bytes: number): () => void {
    if (this.#heldBytes + bytes > MAX_HELD_BYTES)
      throw new OverQuota(`This token's open calls would hold more than ${MAX_HELD_BYTES} bytes.`);
    this.#heldBytes += bytes;
    return (): void => {
      this.#heldBytes -= bytes;
    };
  }
}

/** The quotas of the tokens that this process has accepted. A wrong token gets none, and so takes up no memory. */
export class Quotas {
  readonly #byKey = new Map<string, Quota>();
  #firstLookups = 0;

  /** Counts the call before `find` costs a query. `end` must be called when it is over. */
  async admit<Token>(
    key: string,
    route: string,
    find: () => Promise<Token | undefined>,
  ): Promise<{ token: Token; quota: Quota; end(): void } | undefined> {
    const known = this.#byKey.get(key);
    if (!known) {
      const token = await this.#lookUpFirst(find);
      if (!token) return undefined;
      if (!this.#byKey.has(key)) this.#byKey.set(key, new Quota());
      return this.admit(key, route, async () => token);
    }
    known.countCall();
    const end = known.open(route);
    let token: Token | undefined;
    try {
      token = await find();
      if (!token) this.#byKey.delete(key);
      return token && { token, quota: known, end };
    } finally {
      if (!token) end();
    }
  }

  /** Wrong tokens crowd each other out, but never one that is at work. */
  async #lookUpFirst<Token>(find: () => Promise<Token>): Promise<Token> {
    if (this.#firstLookups === MAX_FIRST_LOOKUPS)
      throw new OverQuota(`${MAX_FIRST_LOOKUPS} calls with unknown tokens are being checked already.`);
    this.#firstLookups++;
    return find().finally(() => this.#firstLookups--);
  }
}
