import type { Proof } from "../../platform/documents.ts";
import type { Outcome } from "../../protocol/outcome.ts";
import type { GoalState, PatchRecord } from "../goal/state.ts";
import { proofTitle } from "../wording/proof.ts";

type ProofOutcome = Outcome["proof"];

const STATES: Record<Proof["strength"], ProofOutcome["state"]> = {
  regression: "proven",
  still_passing: "proven",
  load_failure: "weak",
  no_failing_test: "unproven",
};

/** What has been shown about the pull request's present head, or else about the patch that is under way. */
export function proofOf(state: GoalState): ProofOutcome {
  const { goal, pullRequest, published } = state;
  if (!pullRequest) return proofOfProposal(state);
  const covering = published.findLastIndex(({ change }) => change?.tree === pullRequest.tree);
  if (covering >= 0) return shownBy(published.slice(0, covering + 1));

  const foreignHead = goal.tracking?.foreignHead;
  if (foreignHead?.head === pullRequest.head) {
    if (foreignHead.failure) return without("failed", "The proof does not hold on the present head.");
    if (foreignHead.proof) return { ...shownBy([{ proof: foreignHead.proof, change: null }]), tree: pullRequest.tree };
  }
  return published.length > 0
    ? without("outdated", "The branch has changed since it was verified.")
    : without("none", "Fixloop has verified nothing in this pull request.");
}

/** About the patch that is on its way, which the pull request does not have yet. */
export function proofOfProposal({ proposal, published }: GoalState): ProofOutcome {
  if (!proposal?.change) return without("none", "There is no patch to prove.");
  return proposal.proof
    ? shownBy([...published, proposal])
    : without("pending", "The patch has not been verified yet.");
}

/** A follow-up only keeps the regression test passing, so it is never stronger than the proof that it builds on. */
function shownBy(patches: Pick<PatchRecord, "proof" | "change">[]): ProofOutcome {
  const proof = patches.findLast((patch) => patch.proof?.strength !== "still_passing")?.proof;
  const last = patches.at(-1);
  const strength = proof?.strength ?? "no_failing_test";
  const steps = [...(proof?.steps ?? []), ...(last?.proof === proof ? [] : (last?.proof?.steps ?? []))];
  return { state: STATES[strength], summary: `${proofTitle(strength)}.`, tree: last?.change?.tree ?? null, steps };
}

function without(state: ProofOutcome["state"], summary: string): ProofOutcome {
  return { state, summary, tree: null, steps: [] };
}
