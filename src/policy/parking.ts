import { later, MINUTE } from "../platform/clock.ts";
import { retryAt } from "./backoff.ts";

/** Why a try failed: something that we depend on is down, it said no, or the fault may be our own. */
export type Cause = "outage" | "refusal" | "fault";

export interface Tally {
  tries: number;
  faults: number;
}

/** A refusal may only mean that the API is behind its own webhook, so it is believed only after this many. */
export const MOST_REFUSALS = 6;
export const MOST_FAULTS = 10;
/** What looks like an outage may be one request that GitHub always fails on. */
const MOST_TRIES = 30;
/** From this many faults on an entry is tried alone, so that it cannot take its batch down with it. */
export const SUSPECT_FAULTS = 2;
const PARKED_RETRY = 60 * MINUTE;

export interface Plan extends Tally {
  parked: boolean;
  retryAt: Date;
}

/** Counts one more failure, and says what becomes of the work. */
export function afterFailure(before: Tally, cause: Cause, now: Date, firstRetryMs: number): Plan {
  const tries = before.tries + 1;
  const faults = before.faults + (cause === "fault" ? 1 : 0);
  const parked = faults >= MOST_FAULTS || tries >= (cause === "refusal" ? MOST_REFUSALS : MOST_TRIES);
  const next = parked ? later(now, PARKED_RETRY) : retryAt(now, firstRetryMs, before.tries);
  return { tries, faults, parked, retryAt: next };
}
