import { isDeepStrictEqual } from "node:util";
import { setCondition, syncLinks } from "../kernel/conditions.ts";
import { forgetPendingDefects } from "../kernel/defects.ts";
import { rearmEffect, requestEffect } from "../kernel/effects.ts";
import { recordGoalEvent } from "../kernel/events.ts";
import { syncGates } from "../kernel/gates.ts";
import { loadGoalState } from "../kernel/goal-state.ts";
import { lockGoal, subjectOf, updateGoal } from "../kernel/goals.ts";
import { revokeGrants } from "../kernel/grants.ts";
import { leaveNote, pendingEntries } from "../kernel/inbox.ts";
import { endTurn, eraseNotes, lockRunningTurn } from "../kernel/leases.ts";
import { closeProposal, eraseProse, liveProposal } from "../kernel/proposals.ts";
import { subjectKey } from "../kernel/subjects.ts";
import { addTask, announceEligibleTask, closeTask, makeEligible, openTasks, updateTask } from "../kernel/tasks.ts";
import { type Store, type Tx, transact } from "../kernel/transaction.ts";
import { earliest } from "../platform/clock.ts";
import { digest } from "../platform/digest.ts";
import type { Ending } from "../platform/documents.ts";
import { needsGrant, takesWrites } from "../policy/goal/authority.ts";
import { dependencyKey, hasJustBeenMet } from "../policy/goal/dependencies.ts";
import { nextStep } from "../policy/goal/next-step.ts";
import { reminders } from "../policy/goal/reminders.ts";
import type { Goal, GoalState } from "../policy/goal/state.ts";
import type { Step } from "../policy/goal/step.ts";
import { track } from "../policy/lifecycle/tracking.ts";
import { outcomeOf } from "../policy/outcome/outcome.ts";
import { statusComment } from "../policy/wording/status-comment.ts";
import type { Outcome } from "../protocol/outcome.ts";
import { redoOnNewHead } from "./turns/repair.ts";

/** Locks a goal, changes it and advances it, in one transaction. */
export function changeGoal<Result>(
  store: Store,
  id: string,
  change: (tx: Tx, goal: Goal) => Promise<Result>,
): Promise<Result> {
  return transact(store, async (tx) => {
    const result = await change(tx, await lockGoal(tx, id));
    await advance(tx, id);
    return result;
  });
}

/**
 * Brings a goal's tasks, gates, effects and status comment in line with its next step. Every change to a goal ends
 * here, so none can leave it stranded, and running it again changes nothing.
 */
export async function advance(tx: Tx, id: string): Promise<void> {
  const state = await loadGoalState(tx, await lockGoal(tx, id));
  const step = nextStep(state, tx.now);
  if (!state.goal.ending && (await reshape(tx, state, step))) return advance(tx, id);
  await remember(tx, state);
  await syncGates(tx, state, step.questions);
  await placeTasks(tx, state, step);
  const outcome = outcomeOf(state, step);
  await requestStatusComment(tx, state, outcome);
  await requestWrites(tx, state, step);
  const reminder = reminders(state, step, tx.now);
  if (reminder.write && takesWrites(state.repository)) await requestEffect(tx, subjectOf(state.goal), reminder.write);
  if (step.chooseReviewers) await requestChoice(tx, state.goal);
  await recordOutcome(tx, state, outcome, step.dueAt ? earliest(step.dueAt, reminder.dueAt) : reminder.dueAt);
}

/** Ends all that is under way, takes back authority and erases the agent's text. Defects outlast any end but a stop. */
export async function endGoal(tx: Tx, goal: Goal, ending: Ending): Promise<void> {
  await dropWork(tx, goal);
  const stopped = ending.outcome === "stopped";
  if (stopped) await forgetPendingDefects(tx, goal.id);
  await revokeGrants(tx, goal.id, stopped ? {} : { except: "create_issue" });
  await eraseNotes(tx, goal.id);
  await eraseProse(tx, goal.id);
  await leaveNote(tx, "memory", goal.id);
  await leaveNote(tx, "backlog", String(goal.repository_id));
  await updateGoal(tx, goal.id, { ending, ended_at: tx.now });
  await recordGoalEvent(tx, goal, "goal_ended", { ...ending });
}

export async function dropWork(tx: Tx, goal: Goal): Promise<void> {
  const turn = await lockRunningTurn(tx, goal.id);
  if (turn) await endTurn(tx, goal, turn, { state: "revoked" });
  for (const task of await openTasks(tx.db, goal.id)) await closeTask(tx, task.id, "cancelled");
  const proposal = await liveProposal(tx.db, goal.id);
  if (proposal) await closeProposal(tx, proposal.id, "discarded");
}

export function statusKey(goal: Goal): string {
  return `status:${goal.id}`;
}

/** Makes the changes that the step itself depends on. Returns whether there were any. */
async function reshape(
  tx: Tx,
  state: GoalState,
  { ending, outdated, cancelTasks, addTask: kind, reasons }: Step,
): Promise<boolean> {
  const { goal, issue, dependencies, proposal, openGates } = state;
  if (ending) await endGoal(tx, goal, ending);
  else if (outdated && proposal) await redoOnNewHead(tx, goal, proposal, openGates.length === 0);
  else if (cancelTasks) {
    for (const task of cancelTasks) await closeTask(tx, task, "cancelled");
    await updateGoal(tx, goal.id, {
      setbacks: [],
      stalls: 0,
      tracking: goal.tracking && { ...goal.tracking, redo: false },
    });
  } else if (kind) {
    await addTask(tx, goal, kind, {});
    await recordGoalEvent(tx, goal, "task_added", { kind, reasons });
  } else return syncLinks(tx, goal, goal.pull_request === null ? (issue?.blockedBy ?? []) : [], dependencies);
  return true;
}

/** Keeps what a later observation could no longer show. */
async function remember(tx: Tx, { goal, dependencies, pullRequest }: GoalState): Promise<void> {
  for (const dependency of dependencies.filter(hasJustBeenMet)) {
    await setCondition(tx, goal.id, dependency, "met");
    await recordGoalEvent(tx, goal, "condition_met", { dependency: dependencyKey(dependency) });
  }
  const tracking = pullRequest && track(goal.tracking, pullRequest, tx.now);
  if (tracking && !isDeepStrictEqual(tracking, goal.tracking)) await updateGoal(tx, goal.id, { tracking });
}

async function placeTasks(tx: Tx, { tasks }: GoalState, { run }: Step): Promise<void> {
  for (const task of tasks) {
    const state = task.id === run?.taskId ? run.verdict : "waiting";
    if (task.state === "leased" || task.state === state) continue;
    await (state === "eligible" ? makeEligible(tx, task) : updateTask(tx, task.id, { state }));
  }
  // Also when it was eligible already: a claim may have passed over it while we held the lock.
  if (run?.verdict === "eligible") await announceEligibleTask(tx);
}

async function requestStatusComment(tx: Tx, state: GoalState, outcome: Outcome): Promise<void> {
  const { goal, effects, issue, repository, proposal } = state;
  if (issue?.state === "gone" || repository.access !== "ok") return;
  const key = statusKey(goal);
  const intent = { kind: "status_comment", body: statusComment(outcome, proposal) } as const;
  const known = effects.find((effect) => effect.key === key);
  if (!known) await requestEffect(tx, subjectOf(goal), { key, intent }, goal.id);
  else if (!isDeepStrictEqual(known.intent, intent) || (known.state === "withheld" && takesWrites(repository)))
    await rearmEffect(tx, known, intent);
}

async function requestWrites(tx: Tx, { goal, effects, repository }: GoalState, { writes }: Step): Promise<void> {
  const known = new Set(effects.map(({ key }) => key));
  const wanted = new Set(writes.map(({ key }) => key));
  for (const write of writes) if (!known.has(write.key)) await requestEffect(tx, subjectOf(goal), write, goal.id);
  if (!takesWrites(repository)) return;
  for (const effect of effects) {
    const mayGoNow = wanted.has(effect.key) || (!needsGrant(effect.intent) && effect.key !== statusKey(goal));
    if (effect.state === "withheld" && mayGoNow) await rearmEffect(tx, effect);
  }
}

async function requestChoice(tx: Tx, { repository_id, pull_request }: Goal): Promise<void> {
  const key = subjectKey({ repositoryId: repository_id, number: pull_request ?? 0 });
  if ((await pendingEntries(tx.db, "reviewers", key)).length === 0) await leaveNote(tx, "reviewers", key);
}

async function recordOutcome(tx: Tx, { goal, repository }: GoalState, outcome: Outcome, dueAt?: Date): Promise<void> {
  const { stage, reasons, title } = outcome;
  const outcome_digest = digest(outcome);
  const hasChanged = outcome_digest !== goal.outcome_digest;
  if (!hasChanged && dueAt?.getTime() === goal.due_at?.getTime()) return;
  const changed_at = hasChanged ? tx.now : undefined;
  await updateGoal(tx, goal.id, { stage, title, outcome_digest, changed_at, due_at: dueAt ?? null });
  if (stage !== goal.stage) await recordGoalEvent(tx, goal, "stage_changed", { stage, reasons });
  if (
    stage !== goal.stage &&
    repository.config.backlog.label &&
    ["needs_decision", "waiting", "paused"].includes(stage)
  )
    await leaveNote(tx, "backlog", String(repository.id));
  if (dueAt) tx.wake("dispatch", String(goal.repository_id), dueAt);
}
