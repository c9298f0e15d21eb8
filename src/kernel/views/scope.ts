import { type RawBuilder, sql } from "kysely";

/** The repositories that a view is about. */
export type RepositoryIds = number[] | "all";

export function inScope(ids: RepositoryIds, column = "repository_id"): RawBuilder<boolean> {
  return ids === "all" ? sql`true` : sql`${sql.ref(column)} = any(${idArray(ids)})`;
}

/** As text, which both drivers pass on alike. */
export function idArray(ids: number[]): RawBuilder<number[]> {
  return sql`${`{${ids.join()}}`}::text::bigint[]`;
}
