import { randomUUID } from "node:crypto";
import { sql, type Updateable } from "kysely";
import { later } from "../platform/clock.ts";
import type { Row, Schema } from "../platform/schema.ts";
import type { Write } from "../policy/goal/step.ts";
import { forgetFailures } from "./failures.ts";
import { type Subject, subjectKey } from "./subjects.ts";
import type { Database, Tx } from "./transaction.ts";

export type Effect = Row<"effects">;

const IS_PENDING = sql<boolean>`state = 'pending'`;

/** Records an intended write. A key that is already known changes nothing, whatever became of it. */
export async function requestEffect(tx: Tx, subject: Subject, { key, intent }: Write, goalId?: string): Promise<void> {
  const { repositoryId: repository_id, number } = subject;
  await tx.db
    .insertInto("effects")
    .values({
      key,
      intent,
      repository_id,
      number,
      goal_id: goalId,
      state: "pending",
      due_at: tx.now,
      created_at: tx.now,
    })
    .onConflict((row) => row.doNothing())
    .execute();
  tx.wake("effects", subjectKey(subject));
}

/** Has an effect carried out again, perhaps with a new intent. A worker that holds it keeps it, and sees the version. */
export async function rearmEffect(tx: Tx, effect: Effect, intent = effect.intent): Promise<void> {
  await tx.db
    .updateTable("effects")
    .set((eb) => ({
      intent,
      version: eb("version", "+", 1),
      state: "pending",
      due_at: sql<Date>`case when ${IS_PENDING} then due_at else ${tx.now} end`,
    }))
    .where("key", "=", effect.key)
    .execute();
  if (effect.state === "failed") await forgetFailures(tx.db, "effect", [effect.key]);
  wakeFor(tx, effect);
}

/** Ends a pending effect's back-off, unless a worker holds it. */
export async function hastenEffect(tx: Tx, effect: Effect): Promise<void> {
  await tx.db
    .updateTable("effects")
    .set({ due_at: tx.now, attempts: 0 })
    .where("key", "=", effect.key)
    .where("lock_id", "is", null)
    .execute();
  wakeFor(tx, effect);
}

function wakeFor(tx: Tx, effect: Effect): void {
  tx.wake("effects", subjectKey({ repositoryId: effect.repository_id, number: effect.number }));
}

export function findEffect(db: Database, key: string): Promise<Effect> {
  return db.selectFrom("effects").selectAll().where("key", "=", key).executeTakeFirstOrThrow();
}

/** After a restore. Any pending write may have been made since the backup, so each is looked for before it is sent. */
export async function doubtPendingEffects(db: Database): Promise<void> {
  await db.updateTable("effects").set({ uncertain: true }).where(IS_PENDING).execute();
}

/** Takes the subject's next due effect for `lockMs`. If the worker dies, the effect simply comes due again. */
export function lockNextEffect(db: Database, subject: Subject, now: Date, lockMs: number): Promise<Effect | undefined> {
  const next = db
    .selectFrom("effects")
    .select("key")
    .where("repository_id", "=", subject.repositoryId)
    .where("number", "=", subject.number)
    .where(IS_PENDING)
    .where("due_at", "<=", now)
    .orderBy("position")
    .limit(1)
    .forUpdate();
  return db
    .updateTable("effects")
    .set({ lock_id: randomUUID(), due_at: later(now, lockMs) })
    .where("key", "=", next)
    .returningAll()
    .executeTakeFirst();
}

/** Changes an effect only while `held`'s lock stands, and returns it as it then is. */
export function updateHeldEffect(
  db: Database,
  held: Effect,
  changes: Updateable<Schema["effects"]>,
): Promise<Effect | undefined> {
  return db
    .updateTable("effects")
    .set(changes)
    .where("key", "=", held.key)
    .where("lock_id", "=", held.lock_id)
    .returningAll()
    .executeTakeFirst();
}

/** Gives up the lock with an outcome, unless the intent changed meanwhile: then the effect is due again at once. */
export async function finishEffect(
  tx: Tx,
  held: Effect,
  { state, ...outcome }: Pick<Effect, "state"> & Partial<Pick<Effect, "receipt" | "error" | "uncertain" | "intent">>,
): Promise<boolean> {
  const finished = await tx.db
    .updateTable("effects")
    .set({
      ...outcome,
      state: sql`case when version = ${held.version} then ${state} else 'pending' end`,
      attempts: 0,
      lock_id: null,
      due_at: tx.now,
    })
    .where("key", "=", held.key)
    .where("lock_id", "=", held.lock_id)
    .returning("key")
    .executeTakeFirst();
  const hasFailed = held.attempts > 0 || held.error !== null;
  if (finished && hasFailed && state !== "failed") await forgetFailures(tx.db, "effect", [held.key]);
  return finished !== undefined;
}

export async function nextEffectDue(db: Database, { repositoryId, number }: Subject): Promise<Date | undefined> {
  const next = await db
    .selectFrom("effects")
    .select("due_at")
    .where("repository_id", "=", repositoryId)
    .where("number", "=", number)
    .where(IS_PENDING)
    .orderBy("due_at")
    .executeTakeFirst();
  return next?.due_at;
}

export function effectThatSent(db: Database, message: string): Promise<Effect | undefined> {
  return db
    .selectFrom("effects")
    .selectAll()
    .where(sql<boolean>`receipt ->> 'message' = ${message}`)
    .executeTakeFirst();
}

export function subjectsWithDueEffects(db: Database, now: Date): Promise<Subject[]> {
  return db
    .selectFrom("effects")
    .select(["repository_id as repositoryId", "number"])
    .distinct()
    .where(IS_PENDING)
    .where("due_at", "<=", now)
    .execute();
}

/** The next free moment for a write by this installation, in any process. */
export async function reserveWriteSlot(
  db: Database,
  installationId: number,
  now: Date,
  intervalMs: number,
): Promise<Date> {
  const { next_at } = await db
    .insertInto("write_slots")
    .values({ installation_id: installationId, next_at: later(now, intervalMs) })
    .onConflict((row) =>
      row.column("installation_id").doUpdateSet({
        next_at: sql`greatest(write_slots.next_at, ${now}) + make_interval(secs => ${intervalMs / 1000})`,
      }),
    )
    .returning("next_at")
    .executeTakeFirstOrThrow();
  return later(next_at, -intervalMs);
}
