import { sql } from "kysely";
import type { Row } from "../platform/schema.ts";
import type { Database } from "./transaction.ts";

export type IndexEntry = Pick<Row<"memory_entries">, "id" | "lane" | "path" | "blob">;

/** One repository's part of one provider. */
export interface IndexKey {
  repository_id: number;
  store: string;
}

export function entriesIn(db: Database, key: IndexKey, ids?: string[]): Promise<Row<"memory_entries">[]> {
  return db
    .selectFrom("memory_entries")
    .selectAll()
    .where((eb) => eb.and({ ...key }))
    .$if(ids !== undefined, (query) => query.where((eb) => eb("id", "=", eb.fn.any(eb.val(ids ?? [])))))
    .execute();
}

export async function saveEntries(db: Database, key: IndexKey, entries: IndexEntry[], stored: boolean): Promise<void> {
  await db
    .insertInto("memory_entries")
    .values(entries.map(({ id, lane, path, blob }) => ({ ...key, id, lane, path, blob, stored })))
    .onConflict((row) => row.columns(["repository_id", "store", "id"]).doUpdateSet({ stored }))
    .execute();
}

export async function deleteEntries(db: Database, key: IndexKey, ids: string[]): Promise<void> {
  await db
    .deleteFrom("memory_entries")
    .where((eb) => eb.and({ ...key }))
    .where("id", "in", ids)
    .execute();
}

export function indexOf(db: Database, repositoryId: number): Promise<Row<"memory_indexes"> | undefined> {
  return db.selectFrom("memory_indexes").selectAll().where("repository_id", "=", repositoryId).executeTakeFirst();
}

/** What `outcome` leaves out stays as it was. */
export async function saveIndex(
  db: Database,
  outcome: Omit<Row<"memory_indexes">, "revision" | "files"> & { revision?: string | null; files?: number },
): Promise<void> {
  await db
    .insertInto("memory_indexes")
    .values({ files: 0, ...outcome })
    .onConflict((row) => row.column("repository_id").doUpdateSet(outcome))
    .execute();
}

/** Those with resources to keep up with, and those whose cards have never been synced or failed to be. */
export async function repositoriesToSync(db: Database): Promise<number[]> {
  const memory = sql`config -> 'memory'`;
  const hasCards = sql`(${memory} -> 'recall' = 'true' or ${memory} -> 'write_back' = 'true')`;
  const rows = await db
    .selectFrom("repositories")
    .leftJoin("memory_indexes", "repository_id", "id")
    .select("id")
    .where("access", "=", "ok")
    .where(sql<boolean>`(${memory} -> 'resource_paths' <> '[]' or (${hasCards} and basis is null))`)
    .execute();
  return rows.map(({ id }) => id);
}
