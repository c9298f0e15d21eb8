import { sql } from "kysely";
import type { Database } from "../kernel/transaction.ts";
import { searchWords } from "../policy/memory/words.ts";
import type { MemoryProvider } from "./provider.ts";

/** The embedded database cannot be interrupted, so a query's cost is bounded by its size. */
const MOST_TERMS = 48;
/** In a longer query than this, one shared word is chance. */
const SHORT_QUERY = 3;
/** Of the best score. */
const LEAST_SHARE = 0.3;
/** Postgres's order: unused, body, gist, title. */
const FIELD_WEIGHTS = "{0, 0.3, 0.6, 1}";

/** Postgres's full-text search, with no extension. */
export function builtinMemory(db: Database, repositoryId: number): MemoryProvider {
  return {
    name: "builtin",
    store: "builtin",
    batchSize: 100,

    async put(lane, documents): Promise<void> {
      const rows = documents.map(({ id, title, gist, body }) => ({
        repository_id: repositoryId,
        lane,
        id,
        words: sql<string>`setweight(to_tsvector('english', ${searchWords(title)}), 'A')
          || setweight(to_tsvector('english', ${searchWords(gist)}), 'B')
          || setweight(to_tsvector('english', ${searchWords(body)}), 'C')`,
      }));
      await db
        .insertInto("memory_words")
        .values(rows)
        .onConflict((row) => row.doNothing())
        .execute();
    },

    async remove(lane, ids): Promise<void> {
      await db
        .deleteFrom("memory_words")
        .where("repository_id", "=", repositoryId)
        .where("lane", "=", lane)
        .where("id", "in", ids)
        .execute();
    },

    // Any word may match. `ts_rank` weighs a word by its field and, less and less, by its repeats, but knows nothing of
    // rarity. So each word is ranked alone, and multiplied by BM25's inverse document frequency.
    async search(lane, query, limit): Promise<string[]> {
      const inLane = sql`repository_id = ${repositoryId} and lane = ${lane}`;
      const { rows } = await sql<{ id: string; score: number }>`
        with terms as materialized (
          select quote_literal(lexeme)::tsquery as term from unnest(to_tsvector('english', ${searchWords(query)}))
          order by positions[1] limit ${MOST_TERMS}
        ), matches as (
          select unnest(ids) as id, unnest(strengths) as strength, cardinality(ids) as documents
          from terms, lateral (
            select array_agg(id) as ids, array_agg(ts_rank(${sql.lit(FIELD_WEIGHTS)}, words, term, 1)) as strengths
            from memory_words where ${inLane} and words @@ term
          ) as matched
        )
        select id, sum(strength * ln((total + 1) / (documents + 0.5::float8))) as score
        from matches, (select count(*)::float8 as total from memory_words where ${inLane}) as everything
        group by id
        having count(*) > 1 or (select count(*) from terms) <= ${SHORT_QUERY}
        order by score desc, id limit ${limit}
      `.execute(db);
      return rows.filter(({ score }) => score >= LEAST_SHARE * (rows[0]?.score ?? 0)).map(({ id }) => id);
    },
  };
}
