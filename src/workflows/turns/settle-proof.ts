import { recordGoalEvent } from "../../kernel/events.ts";
import { loadGoalState } from "../../kernel/goal-state.ts";
import { updateGoal } from "../../kernel/goals.ts";
import { endTurn, type TurnRow } from "../../kernel/leases.ts";
import { updateProposal } from "../../kernel/proposals.ts";
import { closeTask, updateTask } from "../../kernel/tasks.ts";
import type { Tx } from "../../kernel/transaction.ts";
import type { Goal } from "../../policy/goal/state.ts";
import { type Judgement, judgeProof } from "../../policy/proof/judge.ts";
import { validationDigest } from "../../policy/proof/plan.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import { PROVEN } from "../../policy/wording/handoff.ts";
import { failedProofCheck, proofCheck } from "../../policy/wording/proof.ts";
import type { ProofReport, TurnReceipt } from "../../protocol/result.ts";
import type { App } from "../app.ts";
import { requestProofCheck } from "../effects/check-run.ts";
import { TurnError } from "./errors.ts";
import { leaseLost, settleTurn } from "./lease.ts";
import { discardProposal, requestRepair } from "./repair.ts";

export async function settleProof(app: App, turn: TurnRow, report: ProofReport): Promise<TurnReceipt> {
  const { plan, revision } = turn;
  if (!plan || !revision) throw leaseLost();
  const steps = report.steps.map((step) => ({ ...step, tail: redactSecrets(step.tail ?? "", app.secrets) }));
  const judgement = judgeProof(plan, { ...report, steps });
  if (judgement.verdict === "invalid") throw new TurnError("invalid_result", judgement.reason);
  const reasons = judgement.verdict === "proven" ? [PROVEN] : [judgement.reason];
  // A receipt outlives the goal, so it leaves out the command's output.
  const receipt: TurnReceipt = {
    turn: turn.id,
    outcome: "accepted",
    reasons: reasons.map((reason) => reason.split("\n", 1).join()),
  };

  return settleTurn(app, turn, async (tx, goal) => {
    const { proposal, repository } = await loadGoalState(tx, goal);
    await endTurn(tx, goal, turn, { state: "settled", receipt });
    if (proposal && judgement.verdict === "blocked") {
      const validation = validationDigest(repository.config);
      await updateTask(tx, turn.task_id, { attempts: 0, blocker: { kind: "validation", reasons, validation } });
      return receipt;
    }
    await closeTask(tx, turn.task_id, "done");
    if (proposal) {
      const proven = judgement.verdict === "proven" && judgement.proof.strength !== "no_failing_test";
      await recordGoalEvent(tx, goal, "patch_judged", { turn: proposal.id, proven });
    }
    if (!proposal) {
      const check =
        judgement.verdict === "proven"
          ? proofCheck({ proof: judgement.proof, plan, waiver: null })
          : failedProofCheck(judgement.reason);
      await requestProofCheck(tx, goal, revision, turn.id, check);
      await recordForeignHead(tx, goal, revision, judgement);
    } else if (judgement.verdict === "proven") {
      await updateProposal(tx, proposal.id, { state: "ready", plan, proof: judgement.proof });
    } else if (judgement.verdict === "failed") {
      const { tail } = judgement;
      await requestRepair(tx, goal, {
        reasons,
        repair: proposal.repair,
        evidence: await discardProposal(tx, proposal),
        tail,
      });
    }
    return receipt;
  });
}

async function recordForeignHead(tx: Tx, { id, tracking }: Goal, head: string, judgement: Judgement): Promise<void> {
  const verdict =
    judgement.verdict === "proven" ? { failure: null, proof: judgement.proof } : { failure: judgement.reason };
  if (tracking) await updateGoal(tx, id, { tracking: { ...tracking, foreignHead: { head, ...verdict } } });
}
