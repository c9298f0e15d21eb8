import { findGoalById } from "../../kernel/goals.ts";
import { type Store, transact } from "../../kernel/transaction.ts";
import { countFailure, diagnose } from "./failure.ts";

/**
 * Takes a goal out of the way after work on it has thrown, so that the goals behind it go on. Claims pass over it
 * until its back-off ends, and dispatch then tries it again.
 */
export async function setGoalAside(store: Store, goalId: string, queue: string, err: unknown): Promise<void> {
  store.log.error({ err, goal: goalId, queue }, "A goal could not advance");
  await transact(store, async (tx) => {
    const { repository_id, number } = await findGoalById(tx.db, goalId);
    const work = { kind: "goal", key: goalId, queue, repository_id, number } as const;
    const { retryAt } = await countFailure(tx, work, diagnose(err, tx.now));
    tx.wake("dispatch", String(repository_id), retryAt);
  });
}
