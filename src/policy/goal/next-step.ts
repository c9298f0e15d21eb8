import type { Ending } from "../../platform/documents.ts";
import { code } from "../text/markdown.ts";
import { declined } from "./admission-step.ts";
import { filing } from "./defects-step.ts";
import { pullRequestStep } from "./pull-request-step.ts";
import type { GoalState, Task } from "./state.ts";
import { ended, type Step, step } from "./step.ts";
import { workStep } from "./work-step.ts";

/** A pure function of the goal's rows, so that any worker at any time reaches the same step. */
export function nextStep(state: GoalState, now: Date): Step {
  const own = ownStep(state, now);
  const aside = filing(state, now);
  const planned = {
    ...own,
    reasons: [...own.reasons, ...aside.reasons],
    questions: [...own.questions, ...aside.questions],
    writes: [...own.writes, ...aside.writes],
  };
  return paused(state, planned) ?? dryRun(state, planned) ?? planned;
}

/** Gates stay open, and a turn that is running may finish. Nothing else happens. */
function paused({ goal, pause }: GoalState, planned: Step): Step | undefined {
  if (!pause && !goal.paused_by) return undefined;
  if (planned.ending) return pause ? { ...planned, writes: [] } : planned;
  const reason = goal.paused_by ? `${code(goal.paused_by)} paused the work.` : `The operator has paused the ${pause}.`;
  const run = planned.run && ({ ...planned.run, verdict: "paused" } as const);
  return { ...planned, stage: "paused", reasons: [reason], writes: [], run, chooseReviewers: false, dueAt: undefined };
}

function dryRun({ repository }: GoalState, planned: Step): Step | undefined {
  if (!repository.config.dry_run || planned.ending || planned.writes.length === 0) return undefined;
  const reasons = ["`dry_run` is on, so the next write is held back."];
  return { ...planned, stage: "waiting", reasons };
}

function ownStep(state: GoalState, now: Date): Step {
  const ending = state.goal.ending ?? endingFromGitHub(state) ?? declined(state);
  if (ending && mayHavePullRequest(state)) return step("working", ["Looking whether the pull request was opened."]);
  if (ending) return ended(ending);
  if (state.pullRequest) return pullRequestStep(state, state.pullRequest, now);
  return workStep(state, now) ?? ended({ outcome: "stopped", reason: "No work is left." });
}

/** A pull request whose receipt is still to come may be the very one whose merge has closed the issue. */
function mayHavePullRequest({ goal, effects }: GoalState): boolean {
  return (
    !goal.ending &&
    effects.some(({ intent, state, uncertain }) => intent.kind === "pull_request" && state === "pending" && uncertain)
  );
}

/** Whether a task that has just been claimed would still be handed out, now that GitHub has been read again. */
export function stillWanted(state: GoalState, taskId: string, now: Date): boolean {
  const unclaimed = (task: Task): Task => (task.id === taskId ? { ...task, state: "eligible", attempts: 0 } : task);
  const { run } = nextStep({ ...state, tasks: state.tasks.map(unclaimed), turnsToday: state.turnsToday - 1 }, now);
  return run?.taskId === taskId && run.verdict === "eligible";
}

/** Once there is a pull request only it counts: its merge also closes the issue, and either may be seen first. */
function endingFromGitHub({ goal, issue, pullRequest, repository }: GoalState): Ending | undefined {
  const name = `Pull request #${goal.pull_request}`;
  if (pullRequest?.state === "merged") return { outcome: "merged", reason: `${name} was merged.` };
  if (pullRequest?.state === "closed") return { outcome: "closed", reason: `${name} was closed without merging.` };
  if (repository.access === "gone")
    return { outcome: "closed", reason: "The repository was deleted, or Fixloop was removed from it." };
  if (pullRequest || !issue || issue.state === "open") return undefined;
  return {
    outcome: "closed",
    reason: issue.state === "gone" ? "The issue was deleted or transferred." : "The issue was closed.",
  };
}
