import type { App } from "../src/workflows/app.ts";
import { tendMemory } from "../src/workflows/memory/sync.ts";
import { followMemoryNotes } from "../src/workflows/memory/work.ts";

const UPKEEP = "upkeep";

/** Writes the cards of goals that have ended, and keeps the indexes up to date. */
export async function workMemory(app: App): Promise<void> {
  app.queues.work("memory", (subject) => (subject === UPKEEP ? tendMemory(app) : followMemoryNotes(app, subject)), 4);
  await app.queues.every("memory", UPKEEP, app.timers.monitorMs);
}
