import { waitersIn } from "../kernel/conditions.ts";
import { findGoal } from "../kernel/goals.ts";
import { parseSubjectKey } from "../kernel/subjects.ts";
import { lockName, transact } from "../kernel/transaction.ts";
import { advance } from "./advance.ts";
import type { App } from "./app.ts";
import { dueEntries, handleEntries } from "./inbox.ts";
import { setGoalAside } from "./upkeep/set-aside.ts";

/** Lets every goal that depends on a subject act on its state. They gain no authority from it. */
export async function resumeWaiters(app: App, key: string): Promise<void> {
  const { repositoryId, number } = parseSubjectKey(key);
  await handleEntries(app, await dueEntries(app, "rollout", key), async () => {
    // An observation that is being stored may have looked for these goals too early. Let it commit first.
    await transact(app, (tx) => lockName(tx, key));
    const own = number === undefined ? undefined : await findGoal(app.db, { repositoryId, number });
    const goals = [
      ...(await waitersIn(app.db, repositoryId, number)),
      ...(own?.pull_request === number && own ? [own] : []),
    ];
    for (const { id } of goals) {
      await transact(app, (tx) => advance(tx, id)).catch((error: unknown) => setGoalAside(app, id, "rollout", error));
    }
  });
}
