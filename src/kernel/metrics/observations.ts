import { sql } from "kysely";
import { MINUTE, millisecondsBetween } from "../../platform/clock.ts";
import type { Row } from "../../platform/schema.ts";
import { dayOf } from "../../policy/metrics/period.ts";
import type { Database, Store } from "../transaction.ts";

const LONGEST_UNSAVED = 60 * MINUTE;

type Counter = Pick<Store, "db" | "clock" | "log">;

/** In memory, since an observation that changes nothing must not cost a write. */
const unsaved = new WeakMap<Database, { since: Date; rows: Map<string, Row<"unchanged_observations">> }>();

export async function countUnchanged(store: Counter, repositoryId: number): Promise<void> {
  const now = store.clock();
  const day = dayOf(now);
  const batch = unsaved.get(store.db) ?? { since: now, rows: new Map() };
  const key = `${repositoryId}:${day}`;
  batch.rows.set(key, { repository_id: repositoryId, day, count: (batch.rows.get(key)?.count ?? 0) + 1 });
  unsaved.set(store.db, batch);
  // The periodic job reaches only one process each time, and never one without workers.
  if (millisecondsBetween(batch.since, now) > LONGEST_UNSAVED) await saveUnchanged(store);
}

/** Never fails: counts that may have been added are dropped, not added again. */
export async function saveUnchanged({ db, log }: Counter): Promise<void> {
  const batch = unsaved.get(db);
  unsaved.delete(db);
  for (const row of batch?.rows.values() ?? []) {
    await db
      .insertInto("unchanged_observations")
      .values(row)
      .onConflict((conflict) =>
        conflict
          .columns(["repository_id", "day"])
          .doUpdateSet({ count: sql`unchanged_observations.count + excluded.count` }),
      )
      .execute()
      .catch((err: unknown) => log.warn({ err }, "Could not save a count of unchanged observations"));
  }
}
