import { updateGoal } from "../../kernel/goals.ts";
import { closeProposal, patchOf } from "../../kernel/proposals.ts";
import { closeTask, openTasks, requestAgentTurn } from "../../kernel/tasks.ts";
import type { Tx } from "../../kernel/transaction.ts";
import type { Goal, Proposal } from "../../policy/goal/state.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import { firstFew } from "../../policy/wording/list.ts";
import type { Evidence } from "../../protocol/turn.ts";

const LONGEST_HANDOFF = 30_000;

export interface FailedAttempt {
  reasons: string[];
  /** Whether the attempt was itself the repair turn. */
  repair: boolean;
  /** Guidance and handoff, already scanned. */
  evidence: Evidence[];
  tail?: string;
}

/** A failed patch gets one repair turn. After that a person decides. */
export async function requestRepair(
  tx: Tx,
  goal: Goal,
  { reasons, repair, evidence, tail }: FailedAttempt,
): Promise<void> {
  const setbacks = firstFew(reasons);
  await updateGoal(tx, goal.id, { setbacks });
  await requestAgentTurn(tx, goal, {
    evidence: [...evidence, { kind: "failed_proof", text: [...setbacks, tail ?? ""].join("\n").trim() }],
    repair: true,
    blocker: repair ? { kind: "stuck", reasons: ["The repair turn failed too. Nothing was pushed."] } : undefined,
  });
}

/** Drops a proposal and any proof that it awaits, and returns what a new turn should know of it. */
export async function discardProposal(tx: Tx, { id, goal_id, guidance, result }: Proposal): Promise<Evidence[]> {
  const { kind, text } = handoff(result?.summary ?? "", await patchOf(tx.db, id));
  // Only its added lines were scanned.
  const earlier = { kind, text: redactSecrets(text) };
  await closeProposal(tx, id, "discarded");
  for (const task of await openTasks(tx.db, goal_id))
    if (task.kind === "verify") await closeTask(tx, task.id, "cancelled");
  return [...(guidance ?? []), earlier];
}

/** The branch moved first. `owed` has the turn made again even if its cause is not seen on the new head. */
export async function redoOnNewHead(tx: Tx, { id, tracking }: Goal, proposal: Proposal, owed: boolean): Promise<void> {
  const setbacks = ["Somebody pushed to the branch, so the turn is redone on top of that."];
  const goal = await updateGoal(tx, id, { setbacks, tracking: tracking && { ...tracking, redo: owed } });
  await requestAgentTurn(tx, goal, { evidence: await discardProposal(tx, proposal) });
}

/** What the next agent needs to carry on from an earlier turn, whose worktree is gone. */
export function handoff(summary: string, patch?: Uint8Array | null): Evidence {
  const diff = patch && patch.length <= LONGEST_HANDOFF ? new TextDecoder().decode(patch).replaceAll("\0", "") : "";
  return {
    kind: "earlier_turn",
    text: diff ? `${summary}\n\nIts patch, which is not in the checkout:\n${diff}` : summary,
  };
}

export function guidanceIn(evidence: Evidence[]): Evidence[] {
  return evidence.filter(({ kind }) => kind === "guidance");
}
