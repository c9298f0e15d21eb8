import { sql } from "kysely";
import type { Period, Scope } from "../../policy/metrics/period.ts";
import type { Tally } from "../../policy/metrics/tally.ts";
import { inScope } from "../scope.ts";
import type { Database } from "../transaction.ts";
import type { Source } from "./sources.ts";

/** The keys are "", `2026-03-31`, and a repository's id with a month, as in `17:2026-03`. */
const BUCKETS = {
  whole: sql`''::text`,
  day: sql`to_char(at at time zone 'utc', 'YYYY-MM-DD')`,
  repositoryMonth: sql`repository_id || to_char(at at time zone 'utc', ':YYYY-MM')`,
};

/** Adds up the sources' rows in each bucket. Every figure passes through here, and so through the scope. */
export async function tallies(
  db: Database,
  within: Scope & Period,
  sources: Source[],
  by: keyof typeof BUCKETS,
): Promise<Map<string, Tally>> {
  const found = new Map<string, Tally>();
  // One after another, so that a report takes one connection, and the embedded database serves others in between.
  for (const { rows, figures } of sources) {
    const pairs = Object.entries(figures).map(([name, aggregate]) => `'${name}', ${aggregate}`);
    const result = await sql<{ bucket: string; tally: Tally }>`
      select ${BUCKETS[by]} as bucket, jsonb_strip_nulls(jsonb_build_object(${sql.raw(pairs.join())})) as tally
      from (${sql.raw(rows)}) source
      where ${inScope(within.repositoryIds)} and at >= ${within.from} and at < ${within.to}
      group by 1
    `.execute(db);
    for (const { bucket, tally } of result.rows) found.set(bucket, { ...found.get(bucket), ...tally });
  }
  return found;
}
