import type { Row } from "../platform/schema.ts";
import type { Database } from "./transaction.ts";

/** One table of one Base. */
export type Place = Pick<Row<"base_rows">, "base" | "table_name">;
export type KnownRow = Omit<Row<"base_rows">, keyof Place>;

export async function tableIdOf(db: Database, { base, table_name }: Place): Promise<string | undefined> {
  const known = db.selectFrom("base_tables").select("table_id").where("base", "=", base).where("name", "=", table_name);
  return (await known.executeTakeFirst())?.table_id;
}

/** Forgets every row of the table that was there before. */
export async function replaceTable(db: Database, { base, table_name }: Place, table_id: string): Promise<void> {
  await db.deleteFrom("base_tables").where("base", "=", base).where("name", "=", table_name).execute();
  await db.insertInto("base_tables").values({ base, name: table_name, table_id }).execute();
}

export async function knownRows(db: Database, place: Place): Promise<Map<string, KnownRow>> {
  const rows = await db
    .selectFrom("base_rows")
    .select(["key", "record_id", "create_token", "digest", "version"])
    .where((eb) => eb.and(place))
    .execute();
  return new Map(rows.map((row) => [row.key, row]));
}

export async function saveRows(db: Database, place: Place, rows: KnownRow[]): Promise<void> {
  if (rows.length === 0) return;
  await db
    .insertInto("base_rows")
    .values(rows.map((row) => ({ ...place, ...row })))
    .onConflict((row) =>
      row.columns(["base", "table_name", "key"]).doUpdateSet(({ ref }) => ({
        record_id: ref("excluded.record_id"),
        create_token: ref("excluded.create_token"),
        digest: ref("excluded.digest"),
        version: ref("excluded.version"),
      })),
    )
    .execute();
}

/** Before they are removed: should the reply be lost and a row be wanted again, it is not taken to be there. */
export async function doubtRecords(db: Database, place: Place, recordIds: string[]): Promise<void> {
  await db
    .updateTable("base_rows")
    .set({ digest: null, version: null })
    .where((eb) => eb.and(place))
    .where("record_id", "in", recordIds)
    .execute();
}

export async function forgetRows(db: Database, place: Place, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  await db
    .deleteFrom("base_rows")
    .where((eb) => eb.and(place))
    .where("key", "in", keys)
    .execute();
}

type Lease = Row<"base_leases">;

/** Takes the lease if it has run out. Returns who has it now. */
export async function takeBaseLease(db: Database, lease: Lease, now: Date): Promise<Lease> {
  await db
    .insertInto("base_leases")
    .values(lease)
    .onConflict((row) => row.column("base").doUpdateSet(lease).where("base_leases.until", "<=", now))
    .execute();
  return db.selectFrom("base_leases").selectAll().where("base", "=", lease.base).executeTakeFirstOrThrow();
}

/** Returns false if anybody else has had it since. */
export async function moveBaseLease(db: Database, { base, holder, until }: Lease): Promise<boolean> {
  const held = db.updateTable("base_leases").set({ until }).where("base", "=", base).where("holder", "=", holder);
  return (await held.returning("base").executeTakeFirst()) !== undefined;
}

export function repositoryPrivacy(db: Database): Promise<Pick<Row<"repositories">, "id" | "full_name" | "private">[]> {
  return db.selectFrom("repositories").select(["id", "full_name", "private"]).where("access", "!=", "gone").execute();
}
