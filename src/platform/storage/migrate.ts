import { type Kysely, type MigrationResult, Migrator } from "kysely";
import { migrations } from "../../../migrations/index.ts";
import type { Log } from "../log.ts";
import type { Schema } from "../schema.ts";

export const MIGRATION_NAMES = Object.keys(migrations);

/** Applies what is missing in one transaction, under an advisory lock that other starting processes wait for. */
export async function migrate(db: Kysely<Schema>, log: Log): Promise<void> {
  const results = await apply(db, MIGRATION_NAMES, false);
  if (results.length > 0) log.info({ migrations: results.map((each) => each.migrationName) }, "Migrated the database");
}

/** Applies what is missing of these, in the transaction that the caller has begun on a single session. */
export async function migrateInTransaction(db: Kysely<Schema>, names: string[]): Promise<void> {
  await apply(db, names, true);
}

async function apply(db: Kysely<Schema>, names: string[], disableTransactions: boolean): Promise<MigrationResult[]> {
  const wanted = Object.fromEntries(Object.entries(migrations).filter(([name]) => names.includes(name)));
  const provider = { getMigrations: async (): Promise<typeof migrations> => wanted };
  const { error, results = [] } = await new Migrator({ db, provider, disableTransactions }).migrateToLatest();
  if (!error) return results;
  const unknown = /previously executed migration (\S+) is missing/.exec(String(error))?.[1];
  if (!unknown) throw error;
  throw new Error(`The database was migrated by a newer Fixloop (migration ${unknown}). Upgrade this installation.`);
}
