import { type Insertable, sql } from "kysely";
import type { Row, Schema } from "../platform/schema.ts";
import type { ParkedSelection, WorkKind } from "../protocol/upkeep.ts";
import type { Scope } from "./health.ts";
import type { Database, Tx } from "./transaction.ts";

export type Failure = Row<"failures">;
export type NewFailure = Insertable<Schema["failures"]>;

export function failuresOf(db: Database, kind: WorkKind, keys: string[]): Promise<Failure[]> {
  return db
    .selectFrom("failures")
    .selectAll()
    .where("kind", "=", kind)
    .where((eb) => eb("key", "=", eb.fn.any(eb.val(keys))))
    .execute();
}

/** Work that is parked stays so, and keeps its date, until it succeeds. */
export async function saveFailure(db: Database, failure: NewFailure): Promise<void> {
  const parked_at = sql<Date | null>`coalesce(failures.parked_at, excluded.parked_at)`;
  await db
    .insertInto("failures")
    .values(failure)
    .onConflict((row) => row.columns(["kind", "key"]).doUpdateSet({ ...failure, parked_at }))
    .execute();
}

export async function parkUntilAsked({ db, now }: Tx, kind: WorkKind, key: string): Promise<void> {
  await db
    .updateTable("failures")
    .set({ parked_at: now, retry_at: null })
    .where("kind", "=", kind)
    .where("key", "=", key)
    .execute();
}

export async function forgetFailures(db: Database, kind: WorkKind, keys: string[]): Promise<void> {
  await db
    .deleteFrom("failures")
    .where("kind", "=", kind)
    .where((eb) => eb("key", "=", eb.fn.any(eb.val(keys))))
    .execute();
}

/** A goal that failed in a claim has recovered only once it is claimed, or has nothing left to claim. */
export async function forgetGoalFailure(db: Database, goalId: string): Promise<void> {
  const claimable = sql<boolean>`exists (select from tasks where goal_id = ${goalId} and state = 'eligible')`;
  await db
    .deleteFrom("failures")
    .where("kind", "=", "goal")
    .where("key", "=", goalId)
    .where((eb) => eb("queue", "!=", "claim").or(eb.not(claimable)))
    .execute();
}

export function failingGoalsIn(db: Database, repositoryId: number): Promise<Failure[]> {
  return db
    .selectFrom("failures")
    .selectAll()
    .where("kind", "=", "goal")
    .where("repository_id", "=", repositoryId)
    .execute();
}

export function goalsToRetry(db: Database, now: Date): Promise<Pick<Failure, "repository_id">[]> {
  return db
    .selectFrom("failures")
    .select("repository_id")
    .distinct()
    .where("kind", "=", "goal")
    .where("retry_at", "<=", now)
    .execute();
}

/** The latest first. */
export function listParked(
  db: Database,
  { repositoryId, numbers }: Scope,
  limit: number,
): Promise<(Failure & { parked_at: Date; full_name: string | null })[]> {
  let query = db
    .selectFrom("failures")
    .leftJoin("repositories", "repositories.id", "repository_id")
    .selectAll("failures")
    .select("full_name")
    .where("parked_at", "is not", null);
  if (repositoryId) query = query.where("repository_id", "=", repositoryId);
  if (numbers) query = query.where("number", "in", numbers);
  return query.orderBy("parked_at", "desc").limit(limit).$narrowType<{ parked_at: Date }>().execute();
}

/** Locked, so that two operators do not act on the same work. */
export function lockParked({ db }: Tx, { ids }: ParkedSelection): Promise<Failure[]> {
  const parked = db.selectFrom("failures").selectAll().where("parked_at", "is not", null);
  return (ids === "all" ? parked : parked.where("id", "in", ids)).orderBy("id").forUpdate().execute();
}

export function entriesBehind(db: Database, failures: Failure[]): Promise<Row<"inbox">[]> {
  const ids = failures.filter(({ kind }) => kind === "entry").map(({ key }) => key);
  return db
    .selectFrom("inbox")
    .selectAll()
    .where((eb) => eb("id", "=", eb.fn.any(eb.val(ids))))
    .execute();
}

/** The row stays, since it is what brings the goal back to a worker. */
export async function restartGoalFailure({ db, now }: Tx, id: number): Promise<void> {
  const afresh = { tries: 0, faults: 0, parked_at: null, retry_at: now };
  await db.updateTable("failures").set(afresh).where("id", "=", id).execute();
}
