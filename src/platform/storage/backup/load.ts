import { type Kysely, sql } from "kysely";
import type { Schema } from "../../schema.ts";
import { MIGRATION_NAMES, migrateInTransaction } from "../migrate.ts";
import { appliedMigrations, foreignKeysOf, type Table, tablesOf } from "./catalogue.ts";
import { type Backup, newerBackup } from "./file.ts";
import type { Batch } from "./format.ts";

const USE_A_NEW_ONE = "Nothing was changed. Restore into a new database, or a new data directory.";

export function requireKnownMigrations({ migrations }: Backup): void {
  const unknown = migrations.find((name) => !MIGRATION_NAMES.includes(name));
  if (unknown) throw newerBackup(`migration ${unknown}`);
}

/**
 * Builds the schema that the backup had, fills it and migrates it, in one transaction that `finish` is the last step
 * of. `db` must be a single session. Returns the number of rows.
 */
export async function loadBackup(db: Kysely<Schema>, backup: Backup, finish: () => Promise<void>): Promise<number> {
  // By hand, because Kysely's migrator does not run on one of Kysely's transactions.
  await sql`begin`.execute(db);
  try {
    await requireEmpty(db, backup);
    await migrateInTransaction(db, backup.migrations);
    const rows = await fill(db, backup);
    await migrateInTransaction(db, MIGRATION_NAMES);
    await finish();
    await sql`commit`.execute(db);
    return rows;
  } catch (error) {
    // A connection that was lost has rolled back already.
    await sql`rollback`.execute(db).catch(() => {});
    throw error;
  }
}

async function requireEmpty(db: Kysely<Schema>, { migrations }: Backup): Promise<void> {
  const names = (await tablesOf(db)).map(({ name }) => name);
  const look = async (): Promise<void> => {
    for (const name of names) {
      const { rows } = await sql`select from ${sql.id(name)} limit 1`.execute(db);
      if (rows.length > 0) throw new Error(`The database is not empty: ${name} has rows. ${USE_A_NEW_ONE}`);
    }
  };
  // Once without a lock, which would stall a server that is using this database.
  await look();
  for (const name of names) await sql`lock table ${sql.id(name)} in exclusive mode`.execute(db);
  await look();
  if ((await appliedMigrations(db)).some((name) => !migrations.includes(name))) {
    throw new Error(`The database has newer tables than the backup. ${USE_A_NEW_ONE}`);
  }
}

/** As in pg_dump, foreign keys are added last, so that tables may come in any order and refer to each other. */
async function fill(db: Kysely<Schema>, { batches, sequences }: Backup): Promise<number> {
  const tables = await tablesOf(db);
  const keys = await foreignKeysOf(db);
  for (const { table, name } of keys)
    await sql`alter table ${sql.id(table)} drop constraint ${sql.id(name)}`.execute(db);
  for (const { name } of tables) {
    await sql`alter table ${sql.id(name)} disable trigger user`.execute(db);
    // What a migration seeded is in the backup too.
    await sql`delete from ${sql.id(name)}`.execute(db);
  }

  let count = 0;
  for await (const batch of batches) {
    await insert(db, tables, batch);
    count += batch.rows.length;
  }

  for (const { name } of tables) {
    await sql`alter table ${sql.id(name)} enable trigger user`.execute(db);
    await sql`analyze ${sql.id(name)}`.execute(db);
  }
  for (const { table, name, definition } of keys) {
    await sql`alter table ${sql.id(table)} add constraint ${sql.id(name)} ${sql.raw(definition)}`.execute(db);
  }
  for (const [name, value] of Object.entries(sequences)) {
    await sql`select setval(to_regclass(quote_ident(${name})), ${value}::text::bigint)`.execute(db);
  }
  return count;
}

async function insert(db: Kysely<Schema>, tables: Table[], { table, columns, rows }: Batch): Promise<void> {
  const known = tables.find(({ name }) => name === table)?.columns;
  const values = columns.map((column, index) => {
    const type = known?.find(({ name }) => name === column)?.type;
    if (!type) throw new Error(`The backup has ${table}.${column}, which no migration makes. Nothing was changed.`);
    return sql`(fields ->> ${sql.lit(index)})::${sql.raw(type)}`;
  });
  await sql`
    insert into ${sql.id(table)} (${sql.join(columns.map((column) => sql.id(column)))}) overriding system value
    select ${sql.join(values)} from jsonb_array_elements(${`[${rows.join()}]`}::text::jsonb) fields`.execute(db);
}
