import { type RawBuilder, sql } from "kysely";

/** The repositories that a view is about. */
export type RepositoryIds = number[] | "all";

export function inScope(ids: RepositoryIds, column = "repository_id"): RawBuilder<boolean> {
  return ids === "all" ? sql`true` : sql`${sql.ref(column)} = any(${idArray(ids)})`;
}

export function idArray(ids: number[]): RawBuilder<number[]> {
  return sql`${ids}::bigint[]`;
}
