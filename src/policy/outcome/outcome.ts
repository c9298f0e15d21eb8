import type { Outcome } from "../../protocol/outcome.ts";
import { turnsAllowed } from "../goal/budget.ts";
import type { GoalState, PatchRecord } from "../goal/state.ts";
import type { Step } from "../goal/step.ts";
import { isOwnCheck } from "../lifecycle/tracking.ts";
import { code, inert } from "../text/markdown.ts";
import { describeGate } from "../wording/gates.ts";
import { nextActionOf } from "./next-action.ts";
import { proofOf } from "./proof.ts";

/** Where a goal stands. The status comment, the API, the command line, the dashboard and the boards all show this. */
export function outcomeOf(state: GoalState, step: Step): Outcome {
  const { goal, repository, issue, pullRequest, proposal } = state;
  const patches = patchesOf(state);
  const proof = proofOf(state);
  const open = pullRequest?.state === "open" ? pullRequest : null;
  return {
    repository: repository.full_name,
    issue: goal.number,
    title: (issue ?? pullRequest)?.title ?? null,
    stage: step.stage,
    route: goal.route,
    pullRequest: goal.pull_request,
    turnsSpent: goal.turns_spent,
    turnsAllowed: turnsAllowed(state),
    reasons: step.reasons,
    setbacks: goal.setbacks,
    gates: step.questions.map(describeGate),
    revision: {
      base: patches[0]?.revision ?? proposal?.revision ?? null,
      head: pullRequest?.head ?? null,
      merge: pullRequest?.state === "merged" ? pullRequest.mergeCommit : null,
    },
    reproduction: goal.reproduction,
    proof,
    changedFiles: [
      ...new Set((pullRequest ? state.published : patches).flatMap(({ change }) => change?.files ?? [])),
    ].sort(),
    checks: (open?.checks ?? [])
      .filter(({ name }) => !isOwnCheck(name))
      .map(({ name, state: result, required }) => ({ name, state: result, required })),
    review: open && {
      decision: open.reviewDecision,
      reviews: open.reviews.map(({ author, verdict, onHead }) => ({ author, verdict, onHead })),
      requested: open.requestedReviewers,
      unresolvedThreads: open.threads.unresolved,
    },
    risks: [...new Set([...doubtsAbout(proof), ...patches.flatMap(risksOf)])],
    nextAction: nextActionOf(state, step),
    sequel: goal.sequel,
  };
}

/** Those in the pull request, and the one on its way there. */
export function patchesOf({ published, proposal }: GoalState): PatchRecord[] {
  return proposal?.change ? [...published, proposal] : published;
}

function doubtsAbout({ state, summary }: Outcome["proof"]): string[] {
  return ["weak", "unproven", "outdated", "failed"].includes(state) ? [summary] : [];
}

function risksOf({ plan, waiver, privileged_workflows, result }: PatchRecord): string[] {
  return [
    plan?.commandsFrom === "agent" && "The repository configures no test command, so the agent's own was used.",
    waiver && `${code(waiver.by)} let the patch go ahead despite this: ${waiver.reasons.join(" ")}`,
    privileged_workflows.length > 0 && "The agent read an outsider's text, and CI runs the patch with secrets.",
    result?.complete === false && "The agent says that the patch fixes only part of the issue.",
    result?.risks && `The agent sees a risk: ${inert(result.risks)}`,
    result?.notCovered && `The agent left out: ${inert(result.notCovered)}`,
  ].flatMap((risk) => risk || []);
}
