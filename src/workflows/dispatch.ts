import { failingGoalsIn, forgetGoalFailure } from "../kernel/failures.ts";
import { goalsDue, openGoalsIn, updateGoal } from "../kernel/goals.ts";
import { endTurn, isHeld, lockRunningTurn } from "../kernel/leases.ts";
import { wake } from "../kernel/transaction.ts";
import { leaseTime } from "../kernel/uptime.ts";
import { changeGoal } from "./advance.ts";
import type { App } from "./app.ts";
import { dueEntries, handleEntries } from "./inbox.ts";
import { setGoalAside } from "./upkeep/set-aside.ts";

/** Reconsiders a repository's goals: those whose time has come, and all of them if its config or budget changed. */
export async function dispatch(app: App, key: string): Promise<void> {
  const repositoryId = Number(key);
  const now = app.clock();
  const failing = await failingGoalsIn(app.db, repositoryId);
  const attempt = async (id: string): Promise<void> => {
    try {
      await reconsider(app, id);
    } catch (error) {
      return setGoalAside(app, id, "dispatch", error);
    }
    if (failing.some((failure) => failure.key === id)) await forgetGoalFailure(app.db, id);
  };

  const timely = await goalsDue(app.db, now, await leaseTime(app.db, now, app.timers.leaseMs));
  const due = new Set(timely.filter((goal) => goal.repository_id === repositoryId).map(({ id }) => id));
  // A goal that has failed keeps the time of its back-off, however overdue it is.
  for (const { key: id, retry_at } of failing) {
    if (retry_at && retry_at > now) {
      due.delete(id);
      wake(app, "dispatch", key, retry_at);
    } else due.add(id);
  }
  for (const id of due) await attempt(id);

  await handleEntries(app, await dueEntries(app, "dispatch", key), async () => {
    for (const { id } of await openGoalsIn(app.db, repositoryId)) await attempt(id);
  });
}

function reconsider(app: App, goalId: string): Promise<void> {
  return changeGoal(app, goalId, async (tx, goal) => {
    // The time first: an outage that ends in between then extends the lease before we look at it.
    const time = await leaseTime(tx.db, tx.now, app.timers.leaseMs);
    const turn = await lockRunningTurn(tx, goalId);
    if (!turn || isHeld(turn, time)) return;
    // It ran out while we were still reading GitHub for it, so no agent ever had it.
    if (turn.revision === null) return endTurn(tx, goal, turn, { state: "void", refund: true });
    await endTurn(tx, goal, turn, { state: "expired" });
    await updateGoal(tx, goalId, {
      setbacks: ["A lease expired: its holder stopped sending heartbeats, or ran out of time."],
    });
  });
}
