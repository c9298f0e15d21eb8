import { MINUTE } from "../src/platform/clock.ts";
import type { App } from "../src/workflows/app.ts";
import { collectMetrics } from "../src/workflows/metrics/collect.ts";

/** Takes the day's snapshots, and saves what was only counted in memory. */
export async function workMetrics(app: App): Promise<void> {
  app.queues.work("metrics", () => collectMetrics(app), 1);
  await app.queues.every("metrics", "collect", 15 * MINUTE);
}
