import { randomUUID } from "node:crypto";
import { type RawBuilder, sql, type Updateable } from "kysely";
import type { Blocker } from "../platform/documents.ts";
import type { Schema } from "../platform/schema.ts";
import type { Goal, Task } from "../policy/goal/state.ts";
import type { Evidence, TurnKind } from "../protocol/turn.ts";
import type { Database, Tx } from "./transaction.ts";

/** Notified on commit whenever a task can be claimed. */
export const TASKS_CHANNEL = "fixloop_tasks";

/** Lower goes first: finishing work beats starting it. */
const PRIORITIES: Record<TurnKind, number> = { verify: 0, follow_up: 1, fix: 2, diagnose: 2, triage: 2 };
const BACKLOG_PRIORITY = 3;
const MOST_EVIDENCE = 20;

// Literal, so that the planner can match the partial indexes even in a prepared statement.
const IS_OPEN = sql<boolean>`state not in ('done', 'cancelled')`;

export interface Work {
  evidence?: Evidence[];
  repair?: boolean;
  blocker?: Blocker;
}

export function openTasksOf(goalId: string): RawBuilder<Task> {
  return sql`(select * from tasks where goal_id = ${goalId} and ${IS_OPEN} order by created_at)`;
}

export async function openTasks(db: Database, goalId: string): Promise<Task[]> {
  return (await openTasksOf(goalId).execute(db)).rows;
}

export function findTask(db: Database, id: string): Promise<Task> {
  return db.selectFrom("tasks").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
}

export async function addTask({ db, now }: Tx, goal: Goal, kind: TurnKind, work: Work): Promise<void> {
  await db
    .insertInto("tasks")
    .values({
      id: randomUUID(),
      goal_id: goal.id,
      repository_id: goal.repository_id,
      kind,
      state: "waiting",
      priority: goal.source === "backlog" && kind === "fix" ? BACKLOG_PRIORITY : PRIORITIES[kind],
      evidence: work.evidence ?? [],
      repair: work.repair ?? false,
      blocker: work.blocker,
      created_at: now,
    })
    .execute();
}

/** Joins the agent task that is still to be claimed, if there is one, so that one turn carries all that is wanted. */
export async function requestAgentTurn(tx: Tx, goal: Goal, work: Work): Promise<void> {
  const tasks = await openTasks(tx.db, goal.id);
  const queued = tasks.find(({ kind, state }) => kind !== "verify" && state !== "leased");
  if (!queued) return addTask(tx, goal, goal.pull_request === null ? goal.mode : "follow_up", work);
  await updateTask(tx, queued.id, {
    evidence: [...queued.evidence, ...(work.evidence ?? [])].slice(-MOST_EVIDENCE),
    repair: work.repair ?? queued.repair,
    blocker: work.blocker ?? queued.blocker,
  });
}

export async function updateTask({ db }: Tx, id: string, changes: Updateable<Schema["tasks"]>): Promise<void> {
  await db.updateTable("tasks").set(changes).where("id", "=", id).execute();
}

export function closeTask(tx: Tx, id: string, state: "done" | "cancelled"): Promise<void> {
  return updateTask(tx, id, { state, evidence: [], blocker: null });
}

export function unblockTask(tx: Tx, id: string): Promise<void> {
  return updateTask(tx, id, { blocker: null, attempts: 0, outages: 0, not_before: null });
}

/** A command has changed what is wanted of the turns that are still to be claimed. */
export async function retargetAtMode({ db }: Tx, { id, mode }: Goal): Promise<void> {
  await db
    .updateTable("tasks")
    .set({ kind: mode, priority: PRIORITIES[mode] })
    .where("goal_id", "=", id)
    .where("kind", "in", ["fix", "diagnose", "triage"])
    .where("state", "!=", "leased")
    .where(IS_OPEN)
    .execute();
}

/** Work that was asked for before the pull request existed now belongs on it. */
export async function retargetAtPullRequest({ db }: Tx, goalId: string): Promise<void> {
  await db
    .updateTable("tasks")
    .set({ kind: "follow_up", priority: PRIORITIES.follow_up })
    .where("goal_id", "=", goalId)
    .where("kind", "=", "fix")
    .where(IS_OPEN)
    .execute();
}

/**
 * Start-time fair queuing: a task goes behind its own repository's tasks, but level with the head of the line.
 * Repositories so take turns, and a claim stays a single index scan.
 */
export async function makeEligible({ db }: Tx, task: Task): Promise<void> {
  const line = sql`from tasks where state = 'eligible' and priority = ${task.priority}`;
  const place = sql<number>`greatest(
    (select min(fair_order) ${line}),
    (select max(fair_order) + 1 ${line} and repository_id = ${task.repository_id}),
    0
  )`;
  await db.updateTable("tasks").set({ state: "eligible", fair_order: place }).where("id", "=", task.id).execute();
}

export async function announceEligibleTask({ db }: Tx): Promise<void> {
  await sql`select pg_notify(${TASKS_CHANNEL}, '')`.execute(db);
}

export interface ClaimScope {
  kinds: TurnKind[];
  repositoryIds: number[] | null;
  /** Of the goal's issue or pull request. */
  number?: number;
}

/**
 * Locks the first task in line and its goal. Goals that others are changing are passed over, never waited for, and so
 * are those that were set aside after a failure.
 */
export function lockNextTask(
  { db, now }: Tx,
  { kinds, repositoryIds, number = 0 }: ClaimScope,
): Promise<Task | undefined> {
  return db
    .selectFrom("tasks")
    .innerJoin("goals", "goals.id", "tasks.goal_id")
    .selectAll("tasks")
    .where("tasks.state", "=", sql.lit("eligible"))
    .where("tasks.kind", "in", kinds)
    .where(sql<boolean>`goals.id::text not in (select key from failures where kind = 'goal' and retry_at > ${now})`)
    .$if(repositoryIds !== null, (query) => query.where("tasks.repository_id", "in", repositoryIds ?? []))
    .$if(number > 0, (query) => query.where((eb) => eb("number", "=", number).or("pull_request", "=", number)))
    .orderBy("tasks.priority")
    .orderBy("tasks.fair_order")
    .orderBy("tasks.created_at")
    .limit(1)
    .forNoKeyUpdate(["goals", "tasks"])
    .skipLocked()
    .executeTakeFirst();
}
