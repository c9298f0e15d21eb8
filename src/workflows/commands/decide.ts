import { renewBudget } from "../../kernel/budgets.ts";
import { setCondition } from "../../kernel/conditions.ts";
import { closeDefect } from "../../kernel/defects.ts";
import { rearmEffect } from "../../kernel/effects.ts";
import { asksAbout, settleGate, takeBackApproval } from "../../kernel/gates.ts";
import { updateGoal } from "../../kernel/goals.ts";
import { grant } from "../../kernel/grants.ts";
import { updateProposal } from "../../kernel/proposals.ts";
import { unblockTask } from "../../kernel/tasks.ts";
import { later, SECOND } from "../../platform/clock.ts";
import { rulingsAfterApproval } from "../../policy/goal/admission-step.ts";
import { DIAGNOSIS, isAction } from "../../policy/goal/authority.ts";
import { turnsAllowed } from "../../policy/goal/budget.ts";
import { isBlocking } from "../../policy/goal/defects-step.ts";
import { dependencyKey } from "../../policy/goal/dependencies.ts";
import { lifecycleOf } from "../../policy/goal/pull-request-step.ts";
import type { Question } from "../../policy/goal/question.ts";
import type { GoalState } from "../../policy/goal/state.ts";
import type { Step } from "../../policy/goal/step.ts";
import { setAside } from "../../policy/lifecycle/tracking.ts";
import { REPLIES } from "../../policy/wording/replies.ts";
import type { GateKind } from "../../protocol/gate.ts";
import { dropWork, endGoal } from "../advance.ts";
import { type CommandContext, commander, type Reply, standing } from "./context.ts";

/** GitHub's times count whole seconds, and its clock is not ours. */
const CLOCK_SLACK = 2 * SECOND;

/** Approves the named gate, or all that are open and can be approved. */
export async function approve(context: CommandContext, kind: GateKind | undefined): Promise<Reply> {
  const { tx, goal, order, receivedAt } = context;
  if (!goal) return REPLIES.noGoal();
  const { state, step } = await standing(tx, goal);
  const open = step.questions.filter((question) => isMeant(question.kind, kind, step));
  const questions = open.filter(({ closesBy }) => !closesBy);
  if (questions.length === 0) return open[0]?.closesBy ? REPLIES.cannotApprove(open[0].closesBy) : REPLIES.noGate(kind);

  const written = later(new Date(order.at), CLOCK_SLACK);
  const wasShown = (question: Question): boolean =>
    state.openGates.some(
      (gate) => asksAbout(gate, question) && gate.opened_at <= written && gate.opened_at <= receivedAt,
    );
  if (!questions.every(wasShown)) return REPLIES.gateOpenedLater();
  for (const question of questions) await grantRequest(context, state, question);
  return undefined;
}

/** Whether a gate has opened since the page that a direct order comes from was shown. */
export function missedAGate({ order, receivedAt }: CommandContext, { openGates }: GoalState): boolean {
  return order.direct === true && openGates.some(({ opened_at }) => opened_at > receivedAt);
}

/** A new issue is a matter apart, so beside other gates it has to be named. */
function isMeant(gate: GateKind, named: GateKind | undefined, { questions }: Step): boolean {
  return named ? gate === named : gate !== "create_issue" || !questions.some(isBlocking);
}

/** Does what a "yes" to the question means, and closes its gate. */
export async function grantRequest(
  { tx, order }: CommandContext,
  state: GoalState,
  question: Question,
): Promise<unknown> {
  const { goal, proposal } = state;
  const { kind, subject, reasons } = question;
  for (const gate of state.openGates) if (asksAbout(gate, question)) await settleGate(tx, gate, "approved", order.by);

  if (isAction(kind)) return grant(tx, goal.id, [kind], order.by, subject);
  const rulings = rulingsAfterApproval(state, question, order.at);
  // Two gates can be approved at once, and the second must not undo the first.
  if (rulings) return updateGoal(tx, goal.id, { rulings: Object.assign(goal.rulings, rulings) });
  const dependency = state.dependencies.find((each) => dependencyKey(each) === subject);
  if (dependency) return setCondition(tx, goal.id, dependency, "waived");
  const effect = state.effects.find(({ key }) => key === subject);
  if (effect) return rearmEffect(tx, effect);
  if (goal.tracking && kind === "unchanged")
    return updateGoal(tx, goal.id, { tracking: { ...goal.tracking, setAside: {} }, stalls: 0 });
  // A person's push broke the regression test, and it is to bind no longer.
  if (goal.tracking?.foreignHead?.head === subject) {
    return updateGoal(tx, goal.id, {
      acceptance: { ...goal.acceptance, tests: [] },
      tracking: { ...goal.tracking, foreignHead: undefined },
    });
  }

  await unblockTask(tx, subject);
  if (kind === "unproven" && proposal) await updateProposal(tx, proposal.id, { waiver: { by: order.by, reasons } });
  // One answer must be enough, whatever else would stop the next turn.
  return !proposal && goal.turns_spent >= turnsAllowed(state)
    ? renewBudget(tx, goal)
    : updateGoal(tx, goal.id, { stalls: 0 });
}

/** Drops what the gate holds back. An approval whose write is still to come can be taken back too. */
export async function reject(context: CommandContext, kind: GateKind | undefined): Promise<Reply> {
  const { tx, goal, order } = context;
  if (!goal) return REPLIES.noGoal();
  const { state, step } = await standing(tx, goal);
  if (missedAGate(context, state)) return REPLIES.gateOpenedLater();
  const { proposal, tasks, pullRequest } = state;
  const named = (other: string): boolean => !kind || other === kind;
  const defects = isMeant("create_issue", kind, step) ? state.defects.filter(({ report }) => report) : [];
  for (const { id } of defects) await closeDefect(tx, id, "dropped");
  const gates = state.openGates.filter(
    (gate) =>
      named(gate.kind) &&
      gate.kind !== "create_issue" &&
      !step.questions.some((each) => asksAbout(gate, each) && each.closesBy === "cause"),
  );
  const approved = state.grants
    .filter(({ subject }) => proposal && (subject === proposal.id || (subject === DIAGNOSIS && !proposal.change)))
    .map(({ action }) => action);
  const rejected = gates[0]?.kind ?? [...approved, ...(proposal?.waiver ? ["unproven"] : [])].find(named);
  const unsent = state.grants.flatMap(({ action, subject }) =>
    subject && named(action) && awaitsWrite(state, subject) ? [subject] : [],
  );
  for (const subject of unsent) await takeBackApproval(tx, goal.id, subject, order.by);
  if (!rejected && unsent.length + defects.length > 0) return undefined;
  if (!rejected)
    return state.openGates.some((gate) => named(gate.kind)) ? REPLIES.cannotApprove("cause") : REPLIES.noGate(kind);

  for (const gate of gates) await settleGate(tx, gate, "rejected", order.by);
  if (!pullRequest || !goal.tracking) {
    await endGoal(tx, goal, { outcome: "stopped", reason: `${commander(context)} rejected the \`${rejected}\` gate.` });
    return undefined;
  }
  const work = [...tasks.map(({ id }) => id), ...(proposal ? [proposal.id, `push:${proposal.id}`] : [])];
  if (
    gates.length > 0 &&
    !gates.some((gate) => ["unchanged", "dependency", "edited"].includes(gate.kind) || work.includes(gate.subject))
  )
    return undefined;
  // Or the same causes would at once call for the same turn.
  const tracking = setAside(goal.tracking, lifecycleOf(state, pullRequest, tx.now).causes, "rejected");
  await dropWork(tx, goal);
  await updateGoal(tx, goal.id, { tracking, setbacks: [], stalls: 0 });
  return undefined;
}

/** For a grant that is bound to one write, and to the chat messages that go with it. */
function awaitsWrite({ effects }: GoalState, subject: string): boolean {
  return effects.some(
    ({ key, state }) => `${key}:`.startsWith(`${subject}:`) && state !== "done" && state !== "failed",
  );
}
