import { replaceConditions, setCondition, wouldWaitForItself } from "../../kernel/conditions.ts";
import { subjectOf } from "../../kernel/goals.ts";
import type { Subject } from "../../kernel/subjects.ts";
import { requestAgentTurn } from "../../kernel/tasks.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { whyUnpushable } from "../../policy/goal/authority.ts";
import { isBlocking } from "../../policy/goal/defects-step.ts";
import { isOutstanding } from "../../policy/goal/dependencies.ts";
import { isAutomatic } from "../../policy/goal/pull-request-step.ts";
import type { Goal, GoalState } from "../../policy/goal/state.ts";
import { REPLIES } from "../../policy/wording/replies.ts";
import type { Evidence } from "../../protocol/turn.ts";
import { discardProposal } from "../turns/repair.ts";
import { type CommandContext, guidanceBy, type Reply, standing } from "./context.ts";
import { commission, hasBegun, refusalToStart, refusalToSwitch, unblock } from "./start.ts";

const ONE_MORE_TURN = "Take one more turn on this pull request, and deal with whatever is outstanding.";

export async function fix(context: CommandContext, guidance: string): Promise<Reply> {
  const { tx, order, facts, dependencies, repository } = context;
  const underWay = context.goal && !context.goal.ending ? context.goal : undefined;
  // The label can only start work. It says nothing about dependencies or gates.
  if (underWay && !order.commentId && !order.chat && !order.direct) return undefined;
  // Chat corrects work that is under way. A remark there must not start it again.
  if (order.chat && !underWay) return REPLIES.alreadyEnded();
  if ("unknown" in dependencies) return REPLIES.unknownDependency(dependencies.unknown);
  const unpushable =
    facts.kind === "pull_request" && facts.state === "open" && whyUnpushable({ pullRequest: facts, repository });
  if (unpushable) return REPLIES.unpushable(unpushable);
  const refusal =
    (await refusalToStart(context)) ??
    (await refusalToSwitch(context, "fix")) ??
    (await refusalToWait(context, underWay, dependencies.subjects));
  if (refusal) return refusal;

  const goal = await commission(context, "fix");
  const { state, step } = await standing(tx, goal);
  const gated = step.questions.some(isBlocking);
  if (goal.pull_request !== null && facts.kind === "issue" && !gated) return REPLIES.alreadyOpen(goal.pull_request);
  if (gated && state.proposal && !guidance) return REPLIES.heldByGate();

  const overtaken = context.later.some(
    ({ commentId, decisions }) => commentId && decisions.some(({ name }) => name === "fix"),
  );
  if (!overtaken) await waitFor(tx, state, dependencies.subjects, underWay !== undefined);
  if (gated) await unblock(tx, state);
  const earlier = gated && state.proposal ? await discardProposal(tx, state.proposal) : [];
  const text = guidance || (goal.pull_request !== null && state.tasks.every(isAutomatic) ? ONE_MORE_TURN : "");
  const evidence: Evidence[] = text ? [...earlier, ...guidanceBy(context, text)] : [];
  if (text || (state.tasks.length === 0 && !state.proposal))
    await requestAgentTurn(tx, goal, { evidence, repair: false });
  return undefined;
}

async function refusalToWait(
  { tx, subject, goal }: CommandContext,
  underWay: Goal | undefined,
  dependencies: Subject[],
): Promise<Reply> {
  if (dependencies.length === 0) return undefined;
  if (underWay && hasBegun((await standing(tx, underWay)).state)) return REPLIES.alreadyStarted();
  const own = [subject, ...(goal ? [subjectOf(goal)] : [])];
  for (const dependency of dependencies) {
    for (const waiter of own) if (await wouldWaitForItself(tx, waiter, dependency)) return REPLIES.cycle();
  }
  return undefined;
}

/** A plain `fix` on a goal that is already waiting means "start now", whatever it waits for. */
async function waitFor(
  tx: Tx,
  { goal, dependencies: known }: GoalState,
  dependencies: Subject[],
  underWay: boolean,
): Promise<void> {
  if (dependencies.length > 0 || !underWay) return replaceConditions(tx, goal.id, dependencies);
  for (const dependency of known.filter(isOutstanding)) await setCondition(tx, goal.id, dependency, "waived");
}
