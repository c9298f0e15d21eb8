import { type Kysely, sql } from "kysely";
import type { Log } from "../../log.ts";
import type { Schema } from "../../schema.ts";

const INTERVAL_MS = 60_000;
/** Bounds the log on disk, and the time that replaying it takes after a crash. */
const CHECKPOINT_BYTES = 32 * 1024 * 1024;

/** PGlite has no background processes, so autovacuum's and the checkpointer's work is done here. Returns its stop. */
export function scheduleMaintenance(db: Kysely<Schema>, log: Log): () => Promise<void> {
  let running = Promise.resolve();
  const timer = setInterval(() => {
    running = running.then(() => maintain(db)).catch((err) => log.error({ err }, "Database maintenance failed"));
  }, INTERVAL_MS).unref();
  return () => {
    clearInterval(timer);
    return running;
  };
}

export async function maintain(db: Kysely<Schema>): Promise<void> {
  // Nothing reads them, and BullMQ trims a queue's only when it happens to publish a 256th.
  await sql`delete from bullmq.event`.execute(db);
  await sql`select pg_stat_force_next_flush()`.execute(db);
  // Autovacuum's default thresholds for analyzing and for freezing.
  const worn = await sql<{ schemaname: string; relname: string }>`
    select schemaname, stats.relname from pg_stat_all_tables stats join pg_class on oid = relid
    where schemaname <> 'pg_toast'
      and (greatest(n_dead_tup, n_mod_since_analyze) > 50 + 0.1 * reltuples or age(relfrozenxid) > 200000000)
  `.execute(db);
  // One table a statement, so that other users get the connection in between.
  for (const table of worn.rows) await sql`vacuum (analyze) ${sql.id(table.schemaname, table.relname)}`.execute(db);

  const overdue = await sql`
    select from pg_control_checkpoint() where pg_current_wal_insert_lsn() - redo_lsn > ${CHECKPOINT_BYTES}
  `.execute(db);
  if (overdue.rows.length > 0) await sql`checkpoint`.execute(db);
}
