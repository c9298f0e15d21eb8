import { renewBudget } from "../../kernel/budgets.ts";
import { passDefectsOn } from "../../kernel/defects.ts";
import { createGoal, findGoal, reopenGoal, subjectOf, updateGoal } from "../../kernel/goals.ts";
import { grant } from "../../kernel/grants.ts";
import { leaveNote } from "../../kernel/inbox.ts";
import { findSubject, subjectKey } from "../../kernel/subjects.ts";
import { retargetAtMode, unblockTask } from "../../kernel/tasks.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { actionsGrantedByCommand, DIAGNOSIS } from "../../policy/goal/authority.ts";
import type { Goal, GoalState } from "../../policy/goal/state.ts";
import { OPERATOR, REPLIES } from "../../policy/wording/replies.ts";
import { advance } from "../advance.ts";
import type { CommandContext, Reply } from "./context.ts";
import { standing } from "./context.ts";

/** Why no work can start or go on where the command was given. */
export async function refusalToStart({ tx, goal, facts }: CommandContext): Promise<Reply> {
  if (goal && !goal.ending) return undefined;
  if (facts.kind === "issue") return facts.state === "open" ? undefined : REPLIES.issueClosed();
  if (!goal) return REPLIES.foreignPullRequest();
  const isLatest = (await findGoal(tx.db, subjectOf(goal)))?.id === goal.id;
  return facts.state === "open" && isLatest ? undefined : REPLIES.pullRequestEnded(goal.number);
}

/** The open goal here: the present one, an ended one taken up again with a fresh budget, or a new one. */
export async function openGoal(context: CommandContext): Promise<Goal> {
  const { tx, goal, subject, order } = context;
  if (goal && !goal.ending) return goal;
  if (!goal) return createGoal(tx, subject, order.by);
  if (await hasFinishedPullRequest(context, goal)) {
    const successor = await createGoal(tx, subject, order.by);
    // Answers go to an issue's latest goal, so its questions must too.
    await passDefectsOn(tx, goal.id, successor.id);
    await advance(tx, goal.id);
    return successor;
  }
  if (goal.pull_request !== null) {
    await leaveNote(tx, "lifecycle", subjectKey({ repositoryId: goal.repository_id, number: goal.pull_request }));
  }
  await renewBudget(tx, goal);
  // A stop ends a pause too.
  if (goal.ending?.outcome === "stopped") await updateGoal(tx, goal.id, { paused_by: null });
  return reopenGoal(tx, goal);
}

/** Whether a turn is running, or has left something that is still to be published. */
export function hasBegun({ proposal, tasks }: GoalState): boolean {
  return proposal !== undefined || tasks.some(({ state }) => state === "leased");
}

/** Why the goal here cannot be given to `mode` now. */
export async function refusalToSwitch({ tx, goal }: CommandContext, mode: Goal["mode"]): Promise<Reply> {
  if (!goal || goal.ending || goal.mode === mode) return undefined;
  return hasBegun((await standing(tx, goal)).state) ? REPLIES.otherWork(goal.mode) : undefined;
}

/** Opens the goal for `mode`, under the command's grants and for the issue's text as the commander saw it. */
export async function commission(context: CommandContext, mode: Goal["mode"]): Promise<Goal> {
  const { tx, order, facts } = context;
  const opened = await openGoal(context);
  await grantByCommand(context, opened);
  if (facts.kind !== "issue") return opened;
  const text = order.by === OPERATOR ? facts.evidence?.text : order.issueText;
  const rulings = text ? { ...opened.rulings, confirmed: { text, at: order.at } } : opened.rulings;
  const goal = await updateGoal(tx, opened.id, { mode, source: "command", rulings });
  if (mode === "diagnose") await grant(tx, goal.id, ["comment"], order.by, DIAGNOSIS);
  if (mode !== opened.mode || opened.source !== "command") await retargetAtMode(tx, goal);
  return goal;
}

export function grantByCommand({ tx, repository, order }: CommandContext, goal: Goal): Promise<void> {
  return grant(tx, goal.id, actionsGrantedByCommand(repository.config), order.by);
}

async function hasFinishedPullRequest({ tx }: CommandContext, { repository_id, pull_request }: Goal): Promise<boolean> {
  if (pull_request === null) return false;
  return (await findSubject(tx.db, { repositoryId: repository_id, number: pull_request }))?.facts.state !== "open";
}

/** Asking again answers "should we try again?", but does not renew the budget. */
export async function unblock(tx: Tx, { goal, tasks }: GoalState): Promise<void> {
  for (const task of tasks) await unblockTask(tx, task.id);
  await updateGoal(tx, goal.id, { stalls: 0 });
}
