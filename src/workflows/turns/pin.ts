import { updateGoal } from "../../kernel/goals.ts";
import { pastTurns, type TurnRow, updateTurn } from "../../kernel/leases.ts";
import { patchOf } from "../../kernel/proposals.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { later, MINUTE } from "../../platform/clock.ts";
import type { GoalState } from "../../policy/goal/state.ts";
import { planForHead, planProof } from "../../policy/proof/plan.ts";
import { handoffFrom } from "../../policy/wording/handoff.ts";
import type { Turn, Verification } from "../../protocol/turn.ts";
import type { FollowUp } from "./follow-up-evidence.ts";
import type { IssueText } from "./issue-text.ts";

export type Revisions = Pick<Turn, "revision" | "mergeHead">;

interface Gathered extends Revisions {
  text: IssueText;
  followUp: FollowUp | undefined;
}

/** Records what the turn is given, so that its result is judged against just that. */
export async function pin(
  tx: Tx,
  state: GoalState,
  turn: TurnRow,
  { revision, mergeHead, text, followUp }: Gathered,
): Promise<Omit<Turn, "id" | "repositoryId" | "prompt" | "checkout" | "lease">> {
  const { goal, repository, tasks } = state;
  const { limits, validation } = repository.config;
  const { issue, comments } = text;
  if (turn.revision === null) {
    await updateTurn(tx, turn.id, {
      revision,
      merge_head: mergeHead,
      // The time that it took us to get here is not the holder's.
      expires_at: later(tx.now, tx.timers.leaseMs),
      deadline_at: later(tx.now, limits.turn_minutes * MINUTE),
    });
  }
  if (turn.kind !== "verify" && [issue, ...comments].some(({ trust }) => trust === "outsider")) {
    await updateGoal(tx, goal.id, { saw_outsider_text: true });
  }
  if (followUp && goal.tracking)
    await updateGoal(tx, goal.id, { tracking: { ...goal.tracking, workingOn: followUp.workingOn } });
  return {
    kind: turn.kind,
    repository: repository.full_name,
    revision,
    mergeHead,
    issue,
    evidence: [
      ...comments,
      ...(turn.kind === "follow_up" ? handoffFrom(await pastTurns(tx.db, goal.id), goal.acceptance) : []),
      ...(followUp?.evidence ?? []),
      ...(tasks.find(({ id }) => id === turn.task_id)?.evidence ?? []),
    ],
    limits: {
      files: limits.files,
      lines: limits.lines,
      minutes: limits.turn_minutes,
      costUsd: limits.turn_cost_usd,
      tokens: limits.turn_tokens,
      protectedPaths: limits.protected_paths,
    },
    validation: {
      setup: validation.setup,
      test: validation.test,
      checks: validation.checks,
      testPaths: validation.test_paths,
    },
    verification: turn.kind === "verify" ? await verificationFor(tx, state, turn) : undefined,
  };
}

async function verificationFor(tx: Tx, state: GoalState, turn: TurnRow): Promise<Verification> {
  const { proposal, pullRequest } = state;
  const plan =
    turn.plan ??
    (proposal?.change
      ? planProof(state, proposal.change, proposal.result)
      : planForHead(state, pullRequest?.tree ?? ""));
  await updateTurn(tx, turn.id, { plan });
  const patch = proposal && (await patchOf(tx.db, proposal.id));
  const { commandsFrom, hasRegressionTest, namesTests, ...verification } = plan;
  return { ...verification, patch: Buffer.from(patch ?? []).toString("base64") };
}
