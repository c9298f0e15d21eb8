import { SECOND } from "../../platform/clock.ts";

/** A closing is never gathered, as other work may be waiting for a merge or for an issue's end. */
export const URGENT_ACTION = "closed";

/** Hints that pour in wait for a pause, but not for ever. A short `FIXLOOP_RETRY_SECONDS` shortens both. */
export function gatheringTimes({ retryMs }: { retryMs: number }): { pauseMs: number; longestMs: number } {
  const longestMs = Math.min(3 * retryMs, 6 * SECOND);
  return { pauseMs: longestMs / 30, longestMs };
}
