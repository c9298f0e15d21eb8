import { classify, Lagging, Unreachable } from "../github/errors.ts";
import { failuresOf, forgetFailures } from "../kernel/failures.ts";
import { type Entry, markHandled, parkedTwins, pendingEntries, postpone } from "../kernel/inbox.ts";
import { parseSubjectKey } from "../kernel/subjects.ts";
import { type Tx, transact, wake } from "../kernel/transaction.ts";
import { later } from "../platform/clock.ts";
import type { QueueName } from "../platform/storage/queues.ts";
import { retryAt } from "../policy/backoff.ts";
import { MOST_REFUSALS, SUSPECT_FAULTS } from "../policy/parking.ts";
import type { App } from "./app.ts";
import { countFailure, type Diagnosis, diagnose } from "./upkeep/failure.ts";

/** A subject's entries that are to be handled now. It will be woken again for the rest. */
export async function dueEntries(app: App, queue: QueueName, subject: string): Promise<Entry[]> {
  const entries = await pendingEntries(app.db, queue, subject);
  const now = app.clock();
  const due = entries.filter(({ due_at }) => {
    if (due_at && due_at > now) wake(app, queue, subject, due_at);
    return due_at && due_at <= now;
  });
  const batch = await apartFromSuspects(app, due);
  if (batch.length < due.length) wake(app, queue, subject, later(now, app.timers.retryMs));
  return batch;
}

/** Entries are handled together, so one that cannot be would fail the others for ever. Suspects go last, and alone. */
async function apartFromSuspects({ db }: App, entries: Entry[]): Promise<Entry[]> {
  const retried = entries.filter(({ attempts }) => attempts > 0).map(({ id }) => id);
  if (entries.length < 2 || retried.length === 0) return entries;
  const failures = await failuresOf(db, "entry", retried);
  const suspects = new Set(failures.filter(({ faults }) => faults >= SUSPECT_FAULTS).map(({ key }) => key));
  const others = entries.filter(({ id }) => !suspects.has(id));
  return others.length > 0 ? others : entries.toSorted((a, b) => a.attempts - b.attempts).slice(0, 1);
}

/** Marks the entries handled once `work` has succeeded, and otherwise sees that it is tried again or parked. */
export async function handleEntries(app: App, entries: Entry[], work: () => Promise<void>): Promise<void> {
  const [first] = entries;
  if (!first?.queue) return;
  const { queue, subject } = first;
  try {
    await work();
  } catch (err) {
    app.log[err instanceof Lagging ? "debug" : "warn"]({ err, queue, subject }, "Work failed");
    return transact(app, (tx) => putOff(tx, queue, subject, entries, err));
  }
  await markHandled(app.db, entries);
}

async function putOff(tx: Tx, queue: QueueName, subject: string, entries: Entry[], err: unknown): Promise<void> {
  const failure = classify(err, tx.now);
  const waitMs = failure.lasting ? 0 : failure.waitMs;
  // An API that is behind, a repository that has left and a rate limit are no failings of the work.
  // A command is never dropped for the first two, though: it is parked.
  const isRoutine = queue !== "commands" && (err instanceof Lagging || err instanceof Unreachable);
  if (!isRoutine && waitMs === 0) {
    for (const entry of entries) await countAgainst(tx, queue, entry, diagnose(err, tx.now));
    return;
  }
  const attempts = Math.min(...new Set(entries.map((entry) => entry.attempts)));
  const earlier = await failuresOf(
    tx.db,
    "entry",
    entries.map(({ id }) => id),
  );
  const refusals = attempts - earlier.reduce((most, { tries }) => Math.max(most, tries), 0);
  if (failure.lasting && refusals + 1 >= MOST_REFUSALS) return markHandled(tx.db, entries);
  const until = retryAt(tx.now, tx.timers.retryMs, attempts, waitMs);
  await postpone(tx.db, entries, until);
  tx.wake(queue, subject, until);
}

async function countAgainst(tx: Tx, queue: QueueName, entry: Entry, diagnosis: Diagnosis): Promise<void> {
  const { repositoryId, number } = parseSubjectKey(entry.subject);
  const work = {
    kind: "entry",
    key: entry.id,
    queue,
    repository_id: repositoryId || null,
    number: number || null,
  } as const;
  const plan = await countFailure(tx, work, diagnosis);
  if (!(await postpone(tx.db, [entry], plan.parked ? null : plan.retryAt)))
    return forgetFailures(tx.db, "entry", [entry.id]);
  // Or a periodic look that always fails would park one more entry each time.
  if (plan.parked) await markHandled(tx.db, await parkedTwins(tx.db, entry));
  else tx.wake(queue, entry.subject, plan.retryAt);
}
