import { forgetPendingDefects } from "../../kernel/defects.ts";
import { rearmEffect } from "../../kernel/effects.ts";
import { updateGoal } from "../../kernel/goals.ts";
import { grant } from "../../kernel/grants.ts";
import { requestAgentTurn } from "../../kernel/tasks.ts";
import { DIAGNOSIS } from "../../policy/goal/authority.ts";
import { REPLIES } from "../../policy/wording/replies.ts";
import type { GateKind } from "../../protocol/gate.ts";
import { endGoal, statusKey } from "../advance.ts";
import { discardProposal } from "../turns/repair.ts";
import { type CommandContext, commander, guidanceBy, type Reply, standing } from "./context.ts";
import { grantRequest, missedAGate } from "./decide.ts";
import { commission, grantByCommand, openGoal, refusalToStart } from "./start.ts";

/** The gates at which trying again drops the patch and takes a new turn. */
const REDONE: GateKind[] = ["unproven", "disposition"];
/** The gates that trying again answers. It never grants authority or waives anything. */
const RETRIABLE: GateKind[] = ["stuck", "budget", "question", "authority", "validation", "unchanged"];

export async function retry(context: CommandContext): Promise<Reply> {
  const { tx } = context;
  if (!context.goal) return REPLIES.noGoal();
  const refusal = await refusalToStart(context);
  if (refusal) return refusal;

  const before = await standing(tx, context.goal);
  if (missedAGate(context, before.state)) return REPLIES.gateOpenedLater();
  const goal = await openGoal(context);
  await grantByCommand(context, goal);
  if (context.goal.ending) {
    await updateGoal(tx, goal.id, { source: "command" });
    if (goal.mode === "diagnose") await grant(tx, goal.id, ["comment"], context.order.by, DIAGNOSIS);
    if (goal.pull_request === null) await requestAgentTurn(tx, { ...goal, source: "command" }, {});
    return undefined;
  }
  const { state, step } = await standing(tx, goal);
  const question = step.questions.find(({ kind }) => REDONE.includes(kind) || RETRIABLE.includes(kind));
  // The command's own grants may have been all that was missing.
  if (!question) return step.questions.length < before.step.questions.length ? undefined : REPLIES.nothingToRetry();
  if (!REDONE.includes(question.kind) && !question.closesBy) {
    await grantRequest(context, state, question);
    return undefined;
  }
  if (!state.proposal && goal.tracking) {
    await updateGoal(tx, goal.id, { tracking: { ...goal.tracking, foreignHead: undefined } });
    return undefined;
  }
  const objection = { kind: "failed_proof", text: question.reasons.join("\n") } as const;
  const earlier = state.proposal ? await discardProposal(tx, state.proposal) : [];
  await requestAgentTurn(tx, goal, { evidence: [...earlier, objection] });
  return undefined;
}

export async function answerQuestion(context: CommandContext, text: string): Promise<Reply> {
  const { tx, goal } = context;
  if (!goal) return REPLIES.noGoal();
  const evidence = guidanceBy(context, text);
  if (goal.ending && goal.awaits_reporter !== null) {
    const refusal = await refusalToStart(context);
    if (!refusal) await requestAgentTurn(tx, await commission(context, goal.mode), { evidence });
    return refusal;
  }
  const { state, step } = await standing(tx, goal);
  const question = step.questions.find(({ kind }) => kind === "question" || kind === "authority");
  if (!question) return REPLIES.noQuestion();
  if (missedAGate(context, state)) return REPLIES.gateOpenedLater();
  await grantRequest(context, state, question);
  await requestAgentTurn(tx, goal, { evidence });
  return undefined;
}

export async function pause({ tx, goal, order }: CommandContext): Promise<Reply> {
  if (!goal) return REPLIES.noGoal();
  if (goal.ending && goal.awaits_reporter === null) return REPLIES.alreadyEnded();
  await updateGoal(tx, goal.id, { paused_by: order.by });
  return undefined;
}

export async function resume({ tx, goal }: CommandContext): Promise<Reply> {
  if (!goal) return REPLIES.noGoal();
  if (goal.ending && goal.awaits_reporter === null) return REPLIES.alreadyEnded();
  const { state } = await standing(tx, await updateGoal(tx, goal.id, { paused_by: null }));
  if (state.pause) return REPLIES.pausedByOperator(state.pause);
  return goal.paused_by ? undefined : REPLIES.notPaused();
}

export async function stop(context: CommandContext): Promise<Reply> {
  const { tx, goal } = context;
  if (!goal) return REPLIES.noGoal();
  if (goal.ending) {
    // It may still be waiting for the reporter, or have a defect to file.
    await updateGoal(tx, goal.id, { awaits_reporter: null });
    const { state } = await standing(tx, goal);
    await forgetPendingDefects(tx, goal.id);
    return goal.awaits_reporter || state.defects.some(({ report }) => report) ? undefined : REPLIES.alreadyEnded();
  }
  await endGoal(tx, goal, { outcome: "stopped", reason: `${commander(context)} stopped the work.` });
  return undefined;
}

export async function status({ tx, goal, repository, webUrl }: CommandContext): Promise<Reply> {
  if (!goal) return REPLIES.noGoal();
  const { state, step } = await standing(tx, goal);
  const comment = state.effects.find(({ key }) => key === statusKey(goal));
  // Brings the status comment back if somebody deleted it.
  if (comment) await rearmEffect(tx, comment);
  const id = comment?.receipt?.commentId;
  return REPLIES.status(
    step,
    id ? `${webUrl}/${repository.full_name}/issues/${goal.number}#issuecomment-${id}` : undefined,
  );
}
