import { type RawBuilder, sql } from "kysely";
import type { IssueFacts } from "../platform/documents.ts";
import type { Row } from "../platform/schema.ts";
import type { Dependency, Goal } from "../policy/goal/state.ts";
import { subjectOf } from "./goals.ts";
import { leaveNote } from "./inbox.ts";
import { findSubject, type Subject, subjectKey } from "./subjects.ts";
import { type Database, lockName, type Tx } from "./transaction.ts";

export function dependenciesOf(goalId: string): RawBuilder<Dependency> {
  return sql`(
    select number, state, source, facts, json_build_object(
      'id', id, 'full_name', full_name, 'private', private, 'default_branch', default_branch, 'access', access
    ) as repository
    from conditions join subjects using (repository_id, number) join repositories on id = repository_id
    where goal_id = ${goalId} order by id, number
  )`;
}

/** Replaces what commands have asked the goal to wait for. */
export async function replaceConditions(tx: Tx, goalId: string, subjects: Subject[]): Promise<void> {
  await tx.db.deleteFrom("conditions").where("goal_id", "=", goalId).where("source", "=", "command").execute();
  for (const subject of subjects) await addCondition(tx, goalId, subject, { source: "command", state: "pending" });
}

/** Follows GitHub's "blocked by" links. A blocker counts if it is open when we learn of it. Returns whether any changed. */
export async function syncLinks(
  tx: Tx,
  goal: Goal,
  links: IssueFacts["blockedBy"],
  known: Dependency[],
): Promise<boolean> {
  const matches = (link: Subject, { repository, number }: Dependency): boolean =>
    link.repositoryId === repository.id && link.number === number;
  const removed = known.filter((each) => each.source === "link" && !links.some((link) => matches(link, each)));
  for (const { repository, number } of removed) {
    await tx.db
      .deleteFrom("conditions")
      .where("goal_id", "=", goal.id)
      .where("repository_id", "=", repository.id)
      .where("number", "=", number)
      .execute();
  }
  let added = false;
  for (const link of links) {
    if (!link.open || known.some((each) => matches(link, each)) || !(await findSubject(tx.db, link))) continue;
    await addCondition(tx, goal.id, link, {
      source: "link",
      state: (await wouldWaitForItself(tx, subjectOf(goal), link)) ? "cycle" : "pending",
    });
    added = true;
  }
  return added || removed.length > 0;
}

async function addCondition(
  tx: Tx,
  goalId: string,
  subject: Subject,
  values: Pick<Row<"conditions">, "source" | "state">,
): Promise<void> {
  await tx.db
    .insertInto("conditions")
    .values({ goal_id: goalId, repository_id: subject.repositoryId, number: subject.number, ...values })
    .onConflict((row) => row.columns(["goal_id", "repository_id", "number"]).doUpdateSet(values))
    .execute();
  // It may have changed since it was read: unseen, or in a transaction that found nobody waiting yet.
  await leaveNote(tx, "lifecycle", subjectKey(subject));
  await leaveNote(tx, "rollout", subjectKey(subject));
}

export async function setCondition(
  { db }: Tx,
  goalId: string,
  { repository, number }: Dependency,
  state: Dependency["state"],
): Promise<void> {
  await db
    .updateTable("conditions")
    .set({ state })
    .where("goal_id", "=", goalId)
    .where("repository_id", "=", repository.id)
    .where("number", "=", number)
    .execute();
}

/** The open goals that wait for one subject, or for any in a repository. */
export function waitersIn(db: Database, repositoryId: number, number?: number): Promise<{ id: string }[]> {
  return db
    .selectFrom("conditions")
    .innerJoin("goals", "goals.id", "conditions.goal_id")
    .select("goals.id")
    .where("conditions.repository_id", "=", repositoryId)
    .where("conditions.state", "in", ["pending", "cycle"])
    .where("goals.ended_at", "is", null)
    .$if(number !== undefined, (query) => query.where("conditions.number", "=", number ?? 0))
    .orderBy("goals.created_at")
    .execute();
}

/** Whether `dependency` is `waiter`, or waits for it through any chain of open goals. */
export async function wouldWaitForItself(tx: Tx, waiter: Subject, dependency: Subject): Promise<boolean> {
  // Two transactions at once could each add half of a cycle.
  await lockName(tx, "conditions");
  const { rows } = await sql`
    with recursive reached (repository_id, number) as (
      select ${dependency.repositoryId}::bigint, ${dependency.number}::integer
      union
      select conditions.repository_id, conditions.number
      from reached
      join goals on (goals.repository_id, goals.number) = (reached.repository_id, reached.number) and ended_at is null
      join conditions on conditions.goal_id = goals.id and conditions.state = 'pending'
    )
    select 1 from reached where (repository_id, number) = (${waiter.repositoryId}::bigint, ${waiter.number}::integer)
  `.execute(tx.db);
  return rows.length > 0;
}
