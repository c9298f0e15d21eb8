import { type RawBuilder, sql } from "kysely";
import type { GoalSummary, Stage } from "../../protocol/status.ts";
import { summaries } from "../goals.ts";
import { idArray, inScope, type RepositoryIds } from "../scope.ts";
import type { Database } from "../transaction.ts";

export type Card = GoalSummary & { id: string };

/** The last card of the page before. */
export type Cursor = Pick<Card, "changedAt" | "id">;

/**
 * The goals in these stages that changed last. The newest `limit` of all lie in the `limit` index ranges whose own
 * newest is newest, so only those are read, however many goals there are.
 */
export function latestGoals(
  db: Database,
  ids: RepositoryIds,
  stages: readonly Stage[],
  limit: number,
  before?: Cursor,
): Promise<Card[]> {
  const ranges = sql`
    select * from unnest(array[${sql.join(stages.map(sql.lit))}]) stages (stage)
    ${ids === "all" ? sql`` : sql`, unnest(${idArray(ids)}) scope (repository_id)`}`;
  const newest = (count: number): RawBuilder<unknown> => sql`lateral (
    select id, changed_at from goals
    where stage = ranges.stage ${ids === "all" ? sql`` : sql`and repository_id = ranges.repository_id`}
    ${before ? sql`and (changed_at, id) < (${new Date(before.changedAt)}, ${before.id}::uuid)` : sql``}
    order by changed_at desc, id desc limit ${sql.lit(count)}
  ) newest order by changed_at desc, id desc limit ${sql.lit(limit)}`;
  const chosen = sql<string>`array(
    select id from (select ranges.* from (${ranges}) ranges, ${newest(1)}) ranges, ${newest(limit)}
  )`;
  return summaries(db)
    .select("goals.id")
    .where(sql<boolean>`goals.id = any(${chosen})`)
    .orderBy("changed_at", "desc")
    .orderBy("goals.id", "desc")
    .execute();
}

/** The goals that wait for an answer, longest wait first. */
export async function gatedGoals(db: Database, ids: RepositoryIds, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom("gates")
    .innerJoin("goals", "goals.id", "goal_id")
    .select("goal_id")
    .where("gates.state", "=", sql.lit("open"))
    .where(inScope(ids))
    .groupBy("goal_id")
    .orderBy(sql`min(opened_at)`)
    .orderBy("goal_id")
    .limit(limit)
    .execute();
  return rows.map(({ goal_id }) => goal_id);
}

export function changesSince(db: Database, time: Date): Promise<{ change: string; repository_id: number }[]> {
  return db
    .selectFrom("goals")
    .select([sql<string>`id || outcome_digest`.as("change"), "repository_id"])
    .where("changed_at", ">", time)
    .execute();
}

export async function repositoryNamesIn(db: Database, ids: RepositoryIds, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom("repositories")
    .select("full_name")
    .where(inScope(ids, "id"))
    .orderBy(sql`lower(full_name)`)
    .limit(limit)
    .execute();
  return [...new Set(rows.map(({ full_name }) => full_name))];
}
