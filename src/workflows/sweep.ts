import { subjectsWithDueEffects } from "../kernel/effects.ts";
import { goalsToRetry } from "../kernel/failures.ts";
import { goalsDue } from "../kernel/goals.ts";
import { leaveNote, reviveParkedEntries, subjectsWithDueEntries } from "../kernel/inbox.ts";
import { prune } from "../kernel/prune.ts";
import { takeRepositoriesToMonitor } from "../kernel/repositories.ts";
import { subjectKey } from "../kernel/subjects.ts";
import { transact } from "../kernel/transaction.ts";
import { leaseTime } from "../kernel/uptime.ts";
import { later } from "../platform/clock.ts";
import { gatheringTimes } from "../policy/lifecycle/gathering.ts";
import type { App } from "./app.ts";

/** Wakes the workers for whatever a lost webhook, job or process left behind. It does none of their work itself. */
export async function sweep(app: App): Promise<void> {
  await transact(app, async (tx) => {
    const { db, now } = tx;
    await reviveParkedEntries(tx);
    // Hints that the receiver may still be gathering are not lost, and a read now would only be made again.
    const gathered = later(now, -gatheringTimes(app.timers).longestMs);
    for (const { queue, subject } of await subjectsWithDueEntries(db, now, gathered))
      if (queue) tx.wake(queue, subject);
    for (const subject of await subjectsWithDueEffects(db, now)) tx.wake("effects", subjectKey(subject));
    const due = await goalsDue(db, now, await leaseTime(db, now, app.timers.leaseMs));
    for (const goal of [...due, ...(await goalsToRetry(db, now))]) tx.wake("dispatch", String(goal.repository_id));
    for (const id of await takeRepositoriesToMonitor(db, now, app.timers.monitorMs)) {
      await leaveNote(tx, "lifecycle", String(id));
    }
  });
  await prune(app.db, app.clock());
}
