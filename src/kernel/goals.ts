import { randomUUID } from "node:crypto";
import { type AliasedRawBuilder, type SelectQueryBuilder, sql, type Updateable } from "kysely";
import type { PullRequestFacts } from "../platform/pull-request-documents.ts";
import type { Schema } from "../platform/schema.ts";
import type { Goal } from "../policy/goal/state.ts";
import type { Usage } from "../protocol/result.ts";
import type { GoalSummary } from "../protocol/status.ts";
import type { Subject } from "./subjects.ts";
import type { Database, Tx } from "./transaction.ts";

export function subjectOf(goal: Goal): Subject {
  return { repositoryId: goal.repository_id, number: goal.number };
}

/** The goal's row is the lock on everything under it: tasks, turns, proposals, gates, grants and conditions. */
export function lockGoal({ db }: Tx, id: string): Promise<Goal> {
  return db.selectFrom("goals").selectAll().where("id", "=", id).forNoKeyUpdate().executeTakeFirstOrThrow();
}

export function findGoalById(db: Database, id: string): Promise<Goal> {
  return db.selectFrom("goals").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
}

/** The goal that an issue or pull request belongs to: the open one, else the latest. */
export function findGoal(db: Database, { repositoryId, number }: Subject): Promise<Goal | undefined> {
  return db
    .selectFrom("goals")
    .selectAll()
    .where("repository_id", "=", repositoryId)
    .where((eb) => eb("number", "=", number).or("pull_request", "=", number))
    .orderBy("created_at", "desc")
    .executeTakeFirst();
}

export function createGoal({ db, now }: Tx, { repositoryId, number }: Subject, requestedBy: string): Promise<Goal> {
  return db
    .insertInto("goals")
    .values({
      id: randomUUID(),
      repository_id: repositoryId,
      number,
      requested_by: requestedBy,
      stage: "queued",
      created_at: now,
      changed_at: now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export function updateGoal({ db }: Tx, id: string, changes: Updateable<Schema["goals"]>): Promise<Goal> {
  return db.updateTable("goals").set(changes).where("id", "=", id).returningAll().executeTakeFirstOrThrow();
}

export function reopenGoal(tx: Tx, { id, pull_request, route }: Goal): Promise<Goal> {
  const afresh = { ending: null, ended_at: null, sequel: null, awaits_reporter: null, setbacks: [] };
  return updateGoal(tx, id, { ...afresh, route: pull_request === null ? null : route });
}

/** With those that have ended but still have a defect to file. */
export function openGoalsIn(db: Database, repositoryId: number): Promise<Pick<Goal, "id">[]> {
  const filing = db
    .selectFrom("defects")
    .select("goal_id")
    .where("repository_id", "=", repositoryId)
    .where("state", "=", "pending");
  return db
    .selectFrom("goals")
    .select("id")
    .where("repository_id", "=", repositoryId)
    .where((eb) => eb("ended_at", "is", null).or("id", "in", filing))
    .orderBy("created_at")
    .execute();
}

/** The issues whose open goals have this pull request among their evidence. */
export async function issuesLinkedTo(db: Database, { repositoryId, number }: Subject): Promise<number[]> {
  const rows = await db
    .selectFrom("goals")
    .innerJoin("subjects", (join) =>
      join.onRef("subjects.repository_id", "=", "goals.repository_id").onRef("subjects.number", "=", "goals.number"),
    )
    .select("goals.number")
    .where("goals.repository_id", "=", repositoryId)
    .where("ended_at", "is", null)
    .where("pull_request", "is", null)
    .where(
      sql<boolean>`facts -> 'evidence' -> 'pullRequests' @> jsonb_build_array(
        jsonb_build_object('repositoryId', ${repositoryId}::bigint, 'number', ${number}::integer))`,
    )
    .execute();
  return rows.map((row) => row.number);
}

export function goalsWithOpenGates(db: Database, limit: number): Promise<Goal[]> {
  const gated = db.selectFrom("gates").select("goal_id").where("state", "=", "open");
  return db.selectFrom("goals").selectAll().where("id", "in", gated).orderBy("created_at").limit(limit).execute();
}

type WatchedPullRequest = Pick<Goal, "id" | "stage"> & { number: number; facts: PullRequestFacts };

/** The open goals that a commit's checks may concern: it is their head, or they wait for a failing base. */
export function watchedPullRequests(
  db: Database,
  repositoryId: number,
  revision: string,
): Promise<WatchedPullRequest[]> {
  return db
    .selectFrom("goals")
    .innerJoin("subjects", (join) =>
      join
        .onRef("subjects.repository_id", "=", "goals.repository_id")
        .onRef("subjects.number", "=", "goals.pull_request"),
    )
    .select(["id", "stage", "subjects.number", "facts"])
    .where("goals.repository_id", "=", repositoryId)
    .where("ended_at", "is", null)
    .where(
      sql<boolean>`(tracking ->> 'head' = ${revision} or (tracking -> 'redOnBase' <> '{}' and facts ->> 'baseHead' = ${revision}))`,
    )
    .$narrowType<{ facts: PullRequestFacts }>()
    .execute();
}

export async function hasOpenGoal(db: Database, repositoryId: number): Promise<boolean> {
  const open = db
    .selectFrom("goals")
    .select("id")
    .where("repository_id", "=", repositoryId)
    .where("ended_at", "is", null);
  return (await open.limit(1).executeTakeFirst()) !== undefined;
}

/** Goals whose time has come, or whose lease has run out. */
export function goalsDue(db: Database, now: Date, leaseTime: Date): Promise<Pick<Goal, "id" | "repository_id">[]> {
  const goals = db.selectFrom("goals").select(["goals.id", "goals.repository_id"]);
  const expired = goals
    .innerJoin("turns", "turns.goal_id", "goals.id")
    .where("turns.state", "=", sql.lit("running"))
    .where("expires_at", "<=", leaseTime);
  return goals.where("due_at", "<=", now).union(expired).execute();
}

/** The goals of one requester that have reached neither a pull request nor an end. */
export async function countUnpublishedGoals(db: Database, requestedBy: string): Promise<number> {
  const goals = await db
    .selectFrom("goals")
    .select("id")
    .where("requested_by", "=", requestedBy)
    .where("ended_at", "is", null)
    .where("pull_request", "is", null)
    .execute();
  return goals.length;
}

/** Summed as decimals, so that cents add up. */
function total<Field extends keyof Usage>(field: Field): AliasedRawBuilder<number | null, Field> {
  const sum = sql`sum((usage ->> ${sql.lit(field)})::numeric)::float8`;
  return sql<number | null>`(select ${sum} from turns where goal_id = goals.id)`.as(field);
}

export function usageOf(db: Database, id: string): Promise<Pick<GoalSummary, keyof Usage>> {
  return db
    .selectFrom("goals")
    .select([total("costUsd"), total("tokens")])
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
}

export function summaries(db: Database): SelectQueryBuilder<Schema, "goals" | "repositories", GoalSummary> {
  return db
    .selectFrom("goals")
    .innerJoin("repositories", "repositories.id", "goals.repository_id")
    .select([
      "full_name as repository",
      "number as issue",
      "title",
      "stage",
      "route",
      "pull_request as pullRequest",
      "turns_spent as turnsSpent",
      total("costUsd"),
      total("tokens"),
      sql<string>`to_char(changed_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`.as("changedAt"),
    ]);
}

/** Open goals first, then the newest. */
export function listGoals(db: Database, limit: number): Promise<GoalSummary[]> {
  return summaries(db).orderBy("ended_at", "desc").orderBy("created_at", "desc").limit(limit).execute();
}
