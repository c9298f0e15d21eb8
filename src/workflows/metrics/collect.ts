import { RateLimited } from "../../github/errors.ts";
import { readTotals } from "../../github/totals.ts";
import { saveUnchanged } from "../../kernel/metrics/observations.ts";
import { forgetDaysBefore, repositoriesWithoutSnapshot, saveSnapshot } from "../../kernel/metrics/snapshots.ts";
import { DAY, later } from "../../platform/clock.ts";
import { dayOf } from "../../policy/metrics/period.ts";
import { type App, serves } from "../app.ts";
import { noteDuplicateWrites } from "./evidence.ts";

/** Twelve months of impact, and the month that is their baseline. */
const KEPT = 400 * DAY;

/** Keeps what would otherwise pass. A snapshot that fails is tried again at the next run. */
export async function collectMetrics(app: App): Promise<void> {
  const { db, github, clock, log } = app;
  await saveUnchanged(app);
  await noteDuplicateWrites(app);
  await forgetDaysBefore(db, dayOf(later(clock(), -KEPT)));
  const day = dayOf(clock());
  for (const repository of await repositoriesWithoutSnapshot(db, day)) {
    if (!serves(app, repository.full_name)) continue;
    try {
      await github.budget.admitBackground(repository.installation_id);
      await saveSnapshot(db, repository.id, day, await readTotals(github, repository));
    } catch (err) {
      if (!(err instanceof RateLimited)) log.warn({ err, repository: repository.id }, "Snapshot postponed");
    }
  }
}
