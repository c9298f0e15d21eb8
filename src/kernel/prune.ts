import { type RawBuilder, sql } from "kysely";
import { DAY, later } from "../platform/clock.ts";
import type { Database } from "./transaction.ts";

/** GitHub Enterprise Server can redeliver for seven days. */
const DELIVERY_MEMORY = 8 * DAY;
const PARKED_MEMORY = 30 * DAY;

/** A statement stays short, and a backlog is spread over several sweeps. */
export const PRUNE_BATCH = 1000;
export const BATCHES_PER_SWEEP = 50;

/** Deletes what only time piles up. Goals and all that hangs on them are history, and are never pruned. */
export async function prune(db: Database, now: Date): Promise<void> {
  await deleteInBatches(
    db,
    "failures",
    sql`parked_at < ${later(now, -PARKED_MEMORY)} and (kind = 'entry' or retry_at is null)`,
  );
  await deleteInBatches(
    db,
    "inbox",
    sql`received_at < ${later(now, -DELIVERY_MEMORY)} and due_at is null
      and not exists (select from failures where kind = 'entry' and key = inbox.id)`,
  );
  await deleteInBatches(db, "api_limits", sql`until < ${later(now, -DAY)}`);
}

async function deleteInBatches(db: Database, name: string, condition: RawBuilder<unknown>): Promise<void> {
  const table = sql.table(name);
  const batch = sql`delete from ${table} where ctid = any(array(
    select ctid from ${table} where ${condition} limit ${sql.lit(PRUNE_BATCH)} for update skip locked))`;
  for (let round = 0; round < BATCHES_PER_SWEEP; round++) {
    if (Number((await batch.execute(db)).numAffectedRows) < PRUNE_BATCH) return;
  }
}
