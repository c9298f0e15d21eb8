import { sql } from "kysely";
import type { Row } from "../../platform/schema.ts";
import type { Config } from "../../protocol/config.ts";
import { inScope, type RepositoryIds } from "../scope.ts";
import type { Database } from "../transaction.ts";

const MOST_ROWS = 100;

export type RunningTurn = Pick<Row<"turns">, "kind" | "claimed_at" | "deadline_at"> & {
  repository: string;
  issue: number;
  runner: string;
};

export interface DailyBudget {
  repository: string;
  turns: number;
  costUsd: number;
  limits: Config["limits"];
}

export function runningTurns(db: Database, ids: RepositoryIds): Promise<RunningTurn[]> {
  return db
    .selectFrom("turns")
    .innerJoin("goals", "goals.id", "goal_id")
    .innerJoin("repositories", "repositories.id", "repository_id")
    .innerJoin("tokens", "tokens.id", "token_id")
    .select(["full_name as repository", "number as issue", "kind", "claimed_at", "deadline_at", "name as runner"])
    .where("turns.state", "=", sql.lit("running"))
    .where(inScope(ids))
    .orderBy("claimed_at")
    .limit(MOST_ROWS)
    .execute();
}

export function tasksByState(
  db: Database,
  ids: RepositoryIds,
): Promise<{ state: Row<"tasks">["state"]; count: number }[]> {
  return db
    .selectFrom("tasks")
    .select(["state", sql<number>`count(*)::int`.as("count")])
    .where(sql<boolean>`state not in ('done', 'cancelled')`)
    .where(inScope(ids))
    .groupBy("state")
    .execute();
}

/** The busiest first. */
export function budgetsOn(db: Database, ids: RepositoryIds, day: string): Promise<DailyBudget[]> {
  return db
    .selectFrom("daily_budgets")
    .innerJoin("repositories", "repositories.id", "repository_id")
    .select(["full_name as repository", "turns", sql<number>`cost_usd::float8`.as("costUsd")])
    .select(sql<Config["limits"]>`config -> 'limits'`.as("limits"))
    .where("day", "=", day)
    .where(inScope(ids))
    .orderBy("turns", "desc")
    .orderBy("full_name")
    .limit(MOST_ROWS)
    .execute();
}
