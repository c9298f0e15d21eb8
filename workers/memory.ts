import type { App } from "../src/workflows/app.ts";
import { dueEntries, handleEntries } from "../src/workflows/inbox.ts";

export async function workMemory(app: App): Promise<void> {
  app.queues.work("memory", async (key) => handleEntries(app, await dueEntries(app, "memory", key), async () => {}), 2);
}
