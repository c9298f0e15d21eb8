import { randomUUID } from "node:crypto";
import { type Insertable, sql } from "kysely";
import type { Row, Schema } from "../platform/schema.ts";
import type { QueueName } from "../platform/storage/queues.ts";
import { URGENT_ACTION } from "../policy/lifecycle/gathering.ts";
import { forgetFailures } from "./failures.ts";
import type { Database, Tx } from "./transaction.ts";

export type Entry = Row<"inbox">;
export type NewEntry = Omit<Insertable<Schema["inbox"]>, "attempts">;

/** Begins the id of our own notes. A delivery's id has no colon. */
const NOTE = "note:";

/** An id that is already there is a repeated delivery, and changes nothing. */
export async function addEntries(db: Database, entries: NewEntry[]): Promise<void> {
  // One parameter for any number of rows, so that the statement is prepared once and takes one round trip.
  await sql`
    insert into inbox (id, queue, subject, facts, received_at, due_at)
    select id, queue, subject, facts, received_at, due_at
    from jsonb_populate_recordset(null::inbox, ${JSON.stringify(entries)}::text::jsonb)
    on conflict do nothing`.execute(db);
}

/** A wake-up that survives a crash or a wiped queue, because it commits with the change that calls for it. */
export async function leaveNote(tx: Tx, queue: QueueName, subject: string, facts = {}): Promise<void> {
  await addEntries(tx.db, [{ id: NOTE + randomUUID(), queue, subject, facts, received_at: tx.now, due_at: tx.now }]);
  tx.wake(queue, subject);
}

export function pendingEntries(db: Database, queue: QueueName, subject: string): Promise<Entry[]> {
  return db
    .selectFrom("inbox")
    .selectAll()
    .where("queue", "=", queue)
    .where("subject", "=", subject)
    .where("due_at", "is not", null)
    .orderBy("received_at")
    .execute();
}

export async function knownEntries(db: Database, ids: string[]): Promise<string[]> {
  const rows = await db
    .selectFrom("inbox")
    .select("id")
    .where((eb) => eb("id", "=", eb.fn.any(eb.val(ids))))
    .execute();
  return rows.map(({ id }) => id);
}

/** A delivery is remembered, so that its repeat is known. A note never comes again, and is deleted. */
export async function markHandled(db: Database, entries: Entry[]): Promise<void> {
  const ids = entries.map(({ id }) => id);
  const notes = ids.filter((id) => id.startsWith(NOTE));
  // First, since a failure that outlived its entry would bring the entry back.
  if (entries.some(({ attempts }) => attempts > 0)) await forgetFailures(db, "entry", ids);
  if (notes.length > 0) await sql`delete from inbox where id = any(${notes})`.execute(db);
  if (notes.length < ids.length) await sql`update inbox set due_at = null where id = any(${ids})`.execute(db);
}

/**
 * With no time, the entries are parked: nothing waits for them, and only their failures bring them back.
 * Returns false if they were handled meanwhile.
 */
export async function postpone(db: Database, entries: Entry[], until: Date | null): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("inbox")
    .set((eb) => ({ due_at: until, attempts: eb("attempts", "+", 1) }))
    .where((eb) => eb("id", "=", eb.fn.any(eb.val(entries.map(({ id }) => id)))))
    .where("due_at", "is not", null)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Leaves out the hints that may be gathered, and came after `hintsUntil`. */
export function subjectsWithDueEntries(
  db: Database,
  now: Date,
  hintsUntil: Date,
): Promise<Pick<Entry, "queue" | "subject">[]> {
  return db
    .selectFrom("inbox")
    .select(["queue", "subject"])
    .distinct()
    .where("due_at", "<=", now)
    .where((eb) =>
      eb("queue", "!=", "lifecycle")
        .or("received_at", "<=", hintsUntil)
        .or("id", "like", `${NOTE}%`)
        .or(sql`facts ->> 'action'`, "=", URGENT_ACTION),
    )
    .execute();
}

/** The other parked entries that say just what this one says. */
export async function parkedTwins(db: Database, { id }: Entry): Promise<Entry[]> {
  const { rows } = await sql<Entry>`
    select twin.* from failures
    join inbox twin on twin.id = key
    join inbox own on (own.queue, own.subject, own.facts) = (twin.queue, twin.subject, twin.facts)
    where kind = 'entry' and twin.due_at is null and own.id = ${id} and twin.id <> own.id`.execute(db);
  return rows;
}

/** Gives the parked entries whose time has come one more try. */
export async function reviveParkedEntries({ db, now }: Tx): Promise<void> {
  await sql`
    update inbox set due_at = ${now} from failures
    where kind = 'entry' and key = inbox.id and retry_at <= ${now} and due_at is null`.execute(db);
}

export async function restartEntry(tx: Tx, id: string): Promise<void> {
  const entry = await tx.db
    .updateTable("inbox")
    .set({ due_at: tx.now, attempts: 0 })
    .where("id", "=", id)
    .returning(["queue", "subject"])
    .executeTakeFirst();
  if (entry?.queue) tx.wake(entry.queue, entry.subject);
}
