import { randomUUID } from "node:crypto";
import { sql, type Updateable } from "kysely";
import { later } from "../platform/clock.ts";
import type { TurnNotes } from "../platform/documents.ts";
import type { Row, Schema } from "../platform/schema.ts";
import type { Goal, Task } from "../policy/goal/state.ts";
import type { PastTurn } from "../policy/wording/handoff.ts";
import type { TurnReceipt } from "../protocol/result.ts";
import { refundTurn, spendTurn } from "./budgets.ts";
import { recordGoalEvent } from "./events.ts";
import { forgetFailures } from "./failures.ts";
import { updateTask } from "./tasks.ts";
import type { Database, Tx } from "./transaction.ts";

export type TurnRow = Row<"turns">;

const IS_RUNNING = sql<boolean>`state = 'running'`;

export interface LeaseTerms {
  token: Pick<Row<"tokens">, "id" | "interactive">;
  claimId: string | undefined;
  budgetDay: string | undefined;
  leaseMs: number;
  turnMs: number;
}

export async function startTurn(tx: Tx, task: Task, terms: LeaseTerms): Promise<TurnRow> {
  const fence = task.fence + 1;
  await updateTask(tx, task.id, { state: "leased", attempts: task.attempts + 1, fence, blocker: null });
  await forgetFailures(tx.db, "goal", [task.goal_id]);
  return tx.db
    .insertInto("turns")
    .values({
      id: randomUUID(),
      task_id: task.id,
      goal_id: task.goal_id,
      token_id: terms.token.id,
      interactive: terms.token.interactive,
      claim_id: terms.claimId,
      kind: task.kind,
      fence,
      state: "running",
      budget_day: terms.budgetDay,
      claimed_at: tx.now,
      expires_at: later(tx.now, terms.leaseMs),
      deadline_at: later(tx.now, terms.turnMs),
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** A token sees only its own turns. */
export function findTurn(db: Database, id: string, tokenId: string): Promise<TurnRow | undefined> {
  return db.selectFrom("turns").selectAll().where("id", "=", id).where("token_id", "=", tokenId).executeTakeFirst();
}

export function findClaimedTurn(db: Database, tokenId: string, claimId: string): Promise<TurnRow | undefined> {
  return db
    .selectFrom("turns")
    .selectAll()
    .where("token_id", "=", tokenId)
    .where("claim_id", "=", claimId)
    .where(IS_RUNNING)
    .executeTakeFirst();
}

/** Locks the row against a heartbeat, which takes no goal lock. */
export function lockRunningTurn({ db }: Tx, goalId: string): Promise<TurnRow | undefined> {
  return db
    .selectFrom("turns")
    .selectAll()
    .where("goal_id", "=", goalId)
    .where(IS_RUNNING)
    .forUpdate()
    .executeTakeFirst();
}

export function isHeld(turn: TurnRow, leaseTime: Date): boolean {
  return turn.state === "running" && turn.expires_at > leaseTime;
}

/**
 * Renews a lease that is still held. It ends one lease after the deadline at the latest, which leaves time to hand in.
 * An interactive holder gets all of that at once.
 * `workDone` lifts that cap: once a result has arrived, any further delay is ours.
 */
export function renewLease(
  db: Database,
  turnId: string,
  { leaseTime, leaseMs, workDone }: { leaseTime: Date; leaseMs: number; workDone: boolean },
): Promise<TurnRow | undefined> {
  const deadline = workDone ? sql<Date>`greatest(deadline_at, ${leaseTime})` : sql<Date>`deadline_at`;
  const from = sql`case when interactive then ${deadline} else least(${leaseTime}, ${deadline}) end`;
  return db
    .updateTable("turns")
    .set({
      deadline_at: deadline,
      expires_at: sql`${from} + make_interval(secs => ${leaseMs / 1000})`,
    })
    .where("id", "=", turnId)
    .where(IS_RUNNING)
    .where("expires_at", ">", leaseTime)
    .returningAll()
    .executeTakeFirst();
}

export async function updateTurn({ db }: Tx, id: string, changes: Updateable<Schema["turns"]>): Promise<void> {
  await db.updateTable("turns").set(changes).where("id", "=", id).execute();
}

export interface TurnEnd {
  state: Exclude<TurnRow["state"], "running">;
  /** No work began, so the reserved turn goes back. */
  refund?: boolean;
  receipt?: TurnReceipt;
  progress?: string;
  notes?: TurnNotes;
}

/** Ends the lease and settles its budget. The task goes back in line unless the caller closes it. */
export async function endTurn(
  tx: Tx,
  goal: Goal,
  turn: TurnRow,
  { state, refund, receipt, progress, notes }: TurnEnd,
): Promise<void> {
  await updateTurn(tx, turn.id, {
    state,
    receipt,
    progress,
    notes,
    ended_at: tx.now,
    claim_id: null,
    plan: null,
    budget_day: refund ? null : turn.budget_day,
  });
  await tx.db
    .updateTable("tasks")
    .set((eb) => ({ state: "waiting", attempts: eb("attempts", "-", state === "void" ? 1 : 0) }))
    .where("id", "=", turn.task_id)
    .execute();
  if (turn.budget_day !== null)
    await (refund ? refundTurn(tx, goal.repository_id, turn.budget_day) : spendTurn(tx, goal.id));
  await recordGoalEvent(tx, goal, "turn_ended", { turn: turn.id, state, reasons: receipt?.reasons ?? [] });
}

export async function wasSeenBefore(db: Database, goalId: string, progress: string): Promise<boolean> {
  const earlier = db.selectFrom("turns").select("id").where("goal_id", "=", goalId).where("progress", "=", progress);
  return (await earlier.executeTakeFirst()) !== undefined;
}

/** The goal's turns that brought a result, oldest first. */
export function pastTurns(db: Database, goalId: string): Promise<PastTurn[]> {
  return db
    .selectFrom("turns")
    .leftJoin("proposals", "proposals.id", "turns.id")
    .select(["kind", "notes", "receipt", "proposals.state as proposal"])
    .where("turns.goal_id", "=", goalId)
    .where("turns.state", "=", "settled")
    .orderBy("claimed_at")
    .execute();
}

export async function eraseNotes({ db }: Tx, goalId: string): Promise<void> {
  await db.updateTable("turns").set({ notes: null }).where("goal_id", "=", goalId).execute();
}
