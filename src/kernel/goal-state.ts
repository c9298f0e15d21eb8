import { underCeiling } from "../policy/goal/authority.ts";
import { budgetDay } from "../policy/goal/budget.ts";
import type { Goal, GoalState } from "../policy/goal/state.ts";
import type { CheckHint } from "../policy/lifecycle/check-hints.ts";
import { dependenciesOf } from "./conditions.ts";
import { defectsOf } from "./defects.ts";
import { pendingEntries } from "./inbox.ts";
import { PAUSE } from "./pauses.ts";
import { liveProposal, publishedPatchesOf } from "./proposals.ts";
import { commitKey } from "./subjects.ts";
import { openTasks } from "./tasks.ts";
import type { Database, Store } from "./transaction.ts";

type Reader = Pick<Store, "db" | "timers" | "ceiling"> & { now: Date };

export async function loadGoalState({ db, now, timers, ceiling }: Reader, goal: Goal): Promise<GoalState> {
  const [context, dependencies, tasks, proposal, gates, grants, effects] = await Promise.all([
    loadContext(db, goal, now),
    dependenciesOf(db, goal.id),
    openTasks(db, goal.id),
    liveProposal(db, goal.id),
    db
      .selectFrom("gates")
      .selectAll()
      .where("goal_id", "=", goal.id)
      .where("state", "in", ["open", "rejected"])
      .execute(),
    db.selectFrom("grants").selectAll().where("goal_id", "=", goal.id).where("revoked_at", "is", null).execute(),
    db.selectFrom("effects").selectAll().where("goal_id", "=", goal.id).execute(),
  ]);
  const head = context.pullRequest?.head;
  const unread = head ? await pendingEntries(db, "lifecycle", commitKey(goal.repository_id, head)) : [];
  return {
    goal,
    ...context,
    repository: underCeiling(context.repository, ceiling),
    ceiling,
    dependencies,
    tasks,
    proposal,
    openGates: gates.filter(({ state }) => state === "open"),
    rejectedGates: gates.filter(({ state }) => state === "rejected"),
    grants,
    effects,
    checkHints: unread.flatMap(({ facts }) => (facts as { check?: CheckHint }).check ?? []),
    timers: timers.checks,
  };
}

type Context = Pick<
  GoalState,
  "repository" | "issue" | "pullRequest" | "turnsToday" | "costToday" | "pause" | "defects" | "published"
>;

async function loadContext(db: Database, goal: Goal, now: Date): Promise<Context> {
  const subject = db.selectFrom("subjects").select("facts").where("repository_id", "=", goal.repository_id);
  const today = db
    .selectFrom("daily_budgets")
    .where("repository_id", "=", goal.repository_id)
    .where("day", "=", budgetDay(now));
  const { issue, pullRequest, turnsToday, costToday, pause, defects, published, ...repository } = await db
    .selectFrom("repositories")
    .selectAll()
    .select([
      subject.where("number", "=", goal.number).as("issue"),
      subject.where("number", "=", goal.pull_request ?? 0).as("pullRequest"),
      today.select("turns").as("turnsToday"),
      today.select("cost_usd").as("costToday"),
      PAUSE.as("pause"),
      defectsOf(goal.id).as("defects"),
      publishedPatchesOf(goal.id).as("published"),
    ])
    .where("id", "=", goal.repository_id)
    .executeTakeFirstOrThrow();
  return {
    repository,
    issue: issue?.kind === "issue" ? issue : null,
    pullRequest: pullRequest?.kind === "pull_request" ? pullRequest : null,
    turnsToday: turnsToday ?? 0,
    pause,
    defects: defects ?? [],
    published: published ?? [],
    costToday: Number(costToday ?? 0),
  };
}
