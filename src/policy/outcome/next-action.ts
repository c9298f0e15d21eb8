import type { Outcome } from "../../protocol/outcome.ts";
import type { Stage } from "../../protocol/status.ts";
import { whyUnpushable } from "../goal/authority.ts";
import { isBlocking } from "../goal/defects-step.ts";
import { isOutstanding } from "../goal/dependencies.ts";
import type { Question } from "../goal/question.ts";
import type { GoalState } from "../goal/state.ts";
import type { Step } from "../goal/step.ts";
import { approvalText } from "../wording/gates.ts";

type NextAction = Outcome["nextAction"];
type Option = NextAction["options"][number];

const NOBODY = ["nobody", "Nothing is left to do."] as const;
const WHOSE_MOVE: Record<Stage, readonly [NextAction["by"], string]> = {
  waiting: ["fixloop", "Fixloop goes on when the wait is over."],
  queued: ["agent", "An agent takes the next turn."],
  working: ["agent", "The agent hands in its result."],
  verifying: ["runner", "A runner proves the patch."],
  needs_decision: ["maintainer", "A maintainer answers the question."],
  paused: ["maintainer", "Whoever paused the work resumes it."],
  ci_pending: ["ci", "The checks finish."],
  ci_failed: ["agent", "An agent mends the failing checks."],
  changes_requested: ["agent", "An agent makes the requested changes."],
  conflicted: ["agent", "An agent resolves the conflict."],
  review_wait: ["reviewer", "A reviewer looks at the pull request."],
  merge_ready: ["maintainer", "A maintainer merges the pull request."],
  merged: NOBODY,
  closed: NOBODY,
  commented: NOBODY,
  triaged: NOBODY,
  stopped: NOBODY,
};

const STOP: Option = { command: "stop", effect: "end the work" };
const ABOUT_A_NEW_ISSUE: Option[] = [
  { command: "approve create_issue", effect: "open that issue" },
  { command: "reject create_issue", effect: "drop it" },
];

/** Whose move it is, and what a maintainer can do meanwhile. */
export function nextActionOf(state: GoalState, step: Step): NextAction {
  const blocking = step.questions.filter(isBlocking);
  const aside = blocking.length < step.questions.length ? ABOUT_A_NEW_ISSUE : [];
  const [by, text] = whoseMove(state, step, blocking);
  return { by, text, options: [...optionsFor(state, step, blocking), ...aside] };
}

function whoseMove(state: GoalState, step: Step, blocking: Question[]): readonly [NextAction["by"], string] {
  const { stage, questions, writes, run } = step;
  if (stage === "paused") return WHOSE_MOVE.paused;
  if (blocking.some(({ closesBy }) => closesBy === "config"))
    return ["maintainer", "Change `.github/fixloop.yml`; Fixloop then goes on by itself."];
  if (blocking.length > 0 && blocking.every(({ closesBy }) => closesBy === "cause"))
    return ["maintainer", "Once that is done, Fixloop goes on by itself."];
  if (blocking.length > 0 || (step.ending && questions.length > 0)) return WHOSE_MOVE.needs_decision;
  const isLeased = state.tasks.some((task) => task.state === "leased");
  if (WHOSE_MOVE[stage][0] !== "agent" || run || isLeased) return WHOSE_MOVE[stage];
  return writes.length > 0 ? ["fixloop", "Fixloop writes to GitHub."] : WHOSE_MOVE.waiting;
}

function optionsFor(state: GoalState, { stage, ending, run }: Step, questions: Question[]): Option[] {
  if (ending) return stage === "merged" ? [] : [{ command: "retry", effect: "start again" }];
  if (stage === "paused") return state.goal.paused_by ? [{ command: "resume", effect: "go on" }, STOP] : [STOP];
  const answerable = questions.filter(({ closesBy }) => closesBy !== "cause");
  if (answerable.length > 0) return decisionOptions(answerable, state.goal.pull_request !== null);
  if (questions.length > 0) return [STOP];
  if (state.dependencies.some(isOutstanding)) return [{ command: "fix", effect: "start now, without waiting" }, STOP];
  const idle = state.pullRequest && !run && !state.proposal && state.tasks.length === 0 && !whyUnpushable(state);
  return idle ? [{ command: "fix <guidance>", effect: "ask for one more turn, on the pull request" }, STOP] : [STOP];
}

function decisionOptions(questions: Question[], hasPullRequest: boolean): Option[] {
  const approvals = new Map(
    questions.filter(({ closesBy }) => !closesBy).map((each) => [each.kind, approvalText(each)]),
  );
  const several = approvals.size > 1;
  const guidanceHelps = !questions.some(({ kind }) =>
    ["budget", "dependency", "review_request", "merge", "rival", "edited"].includes(kind),
  );
  return [
    ...(questions.some(({ kind }) => kind === "question") ? [{ command: "answer <text>", effect: "answer it" }] : []),
    ...[...approvals].map(([kind, effect]) => ({ command: several ? `approve ${kind}` : "approve", effect })),
    ...(several ? [{ command: "approve", effect: "do all of that" }] : []),
    ...(guidanceHelps
      ? [{ command: "fix <guidance>", effect: "have an agent take a new turn with your guidance" }]
      : []),
    { command: "reject", effect: hasPullRequest ? "leave it undone" : "end the work" },
  ];
}
