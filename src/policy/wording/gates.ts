import type { GateKind } from "../../protocol/gate.ts";
import type { Draft } from "../../protocol/outcome.ts";
import type { Gate } from "../../protocol/status.ts";
import type { Question } from "../goal/question.ts";

interface GateWording {
  question: string;
  /** What `approve` does, where it does anything. */
  approval?: string;
}

const GATES: Record<GateKind, GateWording> = {
  push: { question: "May Fixloop push?", approval: "allow the push" },
  pull_request: { question: "May Fixloop open the pull request, or write in it?", approval: "allow that" },
  privileged_ci: {
    question: "May the patch be pushed, although CI will run it with secrets or write permissions?",
    approval: "let CI run it",
  },
  comment: { question: "May Fixloop post the comment that the agent drafted?", approval: "post it" },
  budget: { question: "Should this issue get a fresh budget of turns?", approval: "renew the budget" },
  stuck: { question: "Should Fixloop try again?", approval: "try again" },
  question: { question: "Can you answer the agent's question?", approval: "go on once it is answered in a comment" },
  unproven: { question: "Should the change go ahead although its tests fall short?", approval: "go ahead with it" },
  validation: { question: "Can you mend how patches are validated?", approval: "verify the same patch again" },
  dependency: { question: "Should the work start without its dependency?", approval: "start without it" },
  review_request: { question: "May Fixloop ask for a review?", approval: "send the request" },
  create_issue: { question: "May Fixloop open an issue for another defect?", approval: "open the issue" },
  merge: { question: "May Fixloop merge the pull request?", approval: "merge this head" },
  rival: { question: "Should Fixloop work on this although a pull request is open for it?", approval: "go on anyway" },
  disposition: {
    question: "Should the patch go ahead although the agent has not weighed everything?",
    approval: "go ahead with it",
  },
  edited: { question: "May an agent read the issue as it is now?", approval: "confirm the new text" },
  authority: { question: "Can you give the agent what it lacks?", approval: "go on once that is done" },
  unchanged: { question: "Should an agent look at this again?", approval: "spend another turn on it" },
  ci: { question: "Can you mend what stands in the way? No patch can." },
  draft: { question: "Is the pull request ready for review? Then mark it so." },
  unpushable: { question: "Can you update the branch yourself?" },
};

export const DRAFT_NAMES: Record<Draft["kind"], string> = {
  description: "The agent's description",
  patch: "The patch",
  comment: "The comment",
  issue: "The new issue",
};

export function questionText({ kind }: Pick<Gate, "kind">): string {
  return GATES[kind].question;
}

export function approvalText({ kind }: Pick<Gate, "kind">): string {
  return GATES[kind].approval ?? "go on";
}

export function describeGate({ kind, reasons, closesBy }: Question): Gate {
  return { kind, question: questionText({ kind }), reasons, closesBy };
}
