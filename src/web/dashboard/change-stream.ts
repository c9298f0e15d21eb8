import { streamSSE } from "hono/streaming";
import { SECOND } from "../../platform/clock.ts";
import type { App } from "../../workflows/app.ts";
import { ChangeFeed } from "../../workflows/views/changes.ts";
import type { Sessions } from "./sessions.ts";
import { type Page, Problem } from "./visit.ts";

/** Shorter than proxies let a connection idle. */
const KEEP_ALIVE = 25 * SECOND;
export const MOST_STREAMS_PER_READER = 50;

/** Says only that something which the reader sees has changed. The page then fetches itself again. */
export function changeStream(app: App, sessions: Sessions, closing: AbortSignal): Page {
  const feed = new ChangeFeed(app);
  const open = new Set<{ login: string; end(): void }>();
  closing.addEventListener("abort", () => {
    for (const { end } of open) end();
  });

  return async ({ c, reader: { login }, repository }) => {
    if (closing.aborted) throw new Problem(503, "Fixloop is shutting down.");
    if ([...open].filter((each) => each.login === login).length >= MOST_STREAMS_PER_READER)
      throw new Problem(429, `You have ${MOST_STREAMS_PER_READER} live pages open already.`);
    c.header("X-Accel-Buffering", "no");
    return streamSSE(c, async (stream) => {
      const watcher = { login, end: (): void => stream.abort() };
      // Access is looked at anew for every change, since a stream can outlast it.
      const tell = async (changed: number[]): Promise<void> => {
        const reader = await sessions.reader(c).catch(() => undefined);
        if (!reader) return watcher.end();
        if (changed.some((id) => reader.sees(id) && id === (repository?.id ?? id)))
          await stream.writeSSE({ data: "changed" });
      };
      const stopListening = feed.listen((changed) => void tell(changed));
      const keepAlive = setInterval(() => void stream.write(":\n\n"), KEEP_ALIVE);
      const ended = new Promise<void>((resolve) => stream.onAbort(resolve));
      open.add(watcher);
      await stream.write(`retry: ${SECOND}\n\n`);
      await ended;
      open.delete(watcher);
      clearInterval(keepAlive);
      stopListening();
    });
  };
}
