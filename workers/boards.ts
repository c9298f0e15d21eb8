import { wake } from "../src/kernel/transaction.ts";
import { later, MINUTE, SECOND } from "../src/platform/clock.ts";
import type { App } from "../src/workflows/app.ts";
import { syncBase } from "../src/workflows/base/sync.ts";

const INTERVAL_MS = 5 * MINUTE;

/** Keeps the Lark Base up to date, if there is one. What fails is tried again at the next interval. */
export async function workBoards(app: App): Promise<void> {
  const { base } = app.chat;
  if (!base) return;
  app.queues.work(
    "boards",
    async (subject) => {
      const { problems, againInSeconds } = await syncBase(app, base, { requested: false });
      if (problems.length > 0) app.log.warn({ problems }, "The Lark Base is not up to date");
      if (againInSeconds !== null) wake(app, "boards", subject, later(app.clock(), againInSeconds * SECOND));
    },
    1,
  );
  await app.queues.every("boards", "base", INTERVAL_MS);
}
