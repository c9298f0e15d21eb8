/** Hints that pour in wait for a pause, but not for ever: 0.2 s and 6 s, with the default `FIXLOOP_RETRY_SECONDS`. */
export function gatheringTimes({ retryMs }: { retryMs: number }): { pauseMs: number; longestMs: number } {
  return { pauseMs: retryMs / 10, longestMs: 3 * retryMs };
}
