import { findGoalById, updateGoal } from "../../kernel/goals.ts";
import { endTurn, type TurnRow, wasSeenBefore } from "../../kernel/leases.ts";
import { addProposal } from "../../kernel/proposals.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import { addTask, closeTask, findTask, openTasks, requestAgentTurn } from "../../kernel/tasks.ts";
import type { Tx } from "../../kernel/transaction.ts";
import type { Goal, Task } from "../../policy/goal/state.ts";
import { causeIds, setAside } from "../../policy/lifecycle/tracking.ts";
import { inert } from "../../policy/text/markdown.ts";
import { newBranchName } from "../../policy/wording/commit.ts";
import { notesOn } from "../../policy/wording/handoff.ts";
import { firstFew } from "../../policy/wording/list.ts";
import type { AgentResult, AgentSubmission, TurnReceipt } from "../../protocol/result.ts";
import { endGoal } from "../advance.ts";
import { type App, withMirror } from "../app.ts";
import { exposedWorkflows } from "../exposed-workflows.ts";
import { recordLearning, sortOutLearning } from "../memory/settle.ts";
import { checkDiscoveries, recordDiscoveries } from "./discoveries.ts";
import { examine, type Finding } from "./examine.ts";
import { settleTurn } from "./lease.ts";
import { guidanceIn, handoff, requestRepair } from "./repair.ts";

/** Write-back, spend and the next step commit together, so the agent never has to run again for this result. */
export async function settleResult(
  app: App,
  turn: TurnRow,
  revision: string,
  submission: AgentSubmission,
): Promise<TurnReceipt> {
  const before = await findGoalById(app.db, turn.goal_id);
  const repository = await repositoryById(app.db, before.repository_id);
  const finding = await examine(app, repository, turn, revision, submission, before.rulings);
  const isClean = finding.next !== "repair" || finding.clean;
  const found = isClean ? await checkDiscoveries(app, repository, revision, submission.result) : undefined;
  const paths = finding.next === "verify" ? finding.files : undefined;
  const learned = found && (await sortOutLearning(app, repository, before, found.result, paths));
  const { progress } = finding;
  // Known this early, its gate is asked together with any other. The push looks again.
  const mayExpose = finding.next === "verify" && before.saw_outsider_text && before.pull_request === null;
  const branch = newBranchName(before.number, turn.id);
  const exposed = mayExpose
    ? await withMirror(app, repository, (mirror) => exposedWorkflows(mirror, [revision], branch))
    : [];
  const receipt: TurnReceipt = {
    turn: turn.id,
    outcome: finding.next === "repair" ? "refused" : "accepted",
    reasons: [...reasonsFor(finding), ...(found?.remarks ?? []), ...(learned?.remarks ?? [])],
  };

  const notes = isClean ? notesOn(submission.result, paths ?? []) : undefined;

  const settle = async (tx: Tx, goal: Goal): Promise<TurnReceipt> => {
    const task = await findTask(tx.db, turn.task_id);
    const stalls = (await wasSeenBefore(tx.db, goal.id, progress)) ? goal.stalls + 1 : 0;
    const reproduction = turn.kind === "follow_up" ? undefined : submission.result.reproduction;
    await updateGoal(tx, goal.id, { stalls, setbacks: [], route: ROUTES[finding.next], reproduction });
    await endTurn(tx, goal, turn, { state: "settled", receipt, progress, notes });
    await closeTask(tx, task.id, "done");
    if (found) await recordDiscoveries(tx, goal, revision, found);
    await schedule(tx, { goal, task, turn, revision, exposed, result: (learned ?? submission).result }, finding);
    if (learned) await recordLearning(tx, goal, turn.id, learned);
    return receipt;
  };
  return settleTurn(app, turn, settle, submission.usage);
}

const ROUTES: Partial<Record<Finding["next"], Goal["route"]>> = {
  verify: "fix_pr",
  confirm: "fix_pr",
  repair: "fix_pr",
  comment: "comment_only",
  triage: "triage_only",
};

function reasonsFor(finding: Finding): string[] {
  switch (finding.next) {
    case "verify":
      return finding.doubts.length > 0 ? firstFew(finding.doubts) : ["The patch will be verified."];
    case "repair":
      return firstFew(finding.reasons);
    case "triage":
      return [finding.reason];
    case "confirm":
      return ["One more turn will confirm the fault before patching."];
    case "ask":
      return ["The question goes to the maintainers."];
    case "comment":
      return ["The comment is posted once it has authority."];
    case "unchanged":
      return ["The follow-up turn changed nothing."];
  }
}

interface FinishedTurn {
  goal: Goal;
  task: Task;
  turn: TurnRow;
  exposed: string[];
  revision: string;
  result: AgentResult;
}

async function schedule(
  tx: Tx,
  { goal, task, turn, revision, exposed, result }: FinishedTurn,
  finding: Finding,
): Promise<unknown> {
  const guidance = guidanceIn(task.evidence);
  const evidence = [...guidance, handoff(result.summary)];
  const proposal = {
    id: turn.id,
    goal_id: goal.id,
    revision,
    merge_head: turn.merge_head,
    repair: task.repair,
    guidance,
  };
  switch (finding.next) {
    case "verify": {
      const { change, patch, doubts } = finding;
      await addProposal(tx, { ...proposal, state: "verifying", result, change, patch, privileged_workflows: exposed });
      return addTask(tx, goal, "verify", {
        blocker: doubts.length > 0 ? { kind: "unproven", reasons: firstFew(doubts) } : undefined,
      });
    }
    case "repair":
      return requestRepair(tx, goal, {
        reasons: finding.reasons,
        repair: task.repair,
        evidence: finding.clean ? evidence : guidance,
      });
    case "confirm":
      return requestAgentTurn(tx, goal, { evidence });
    case "ask":
      return requestAgentTurn(tx, goal, {
        evidence: [...guidance, handoff(`${result.summary}\n\nIt asked: ${finding.question}`)],
        blocker: { kind: finding.gate, reasons: [inert(finding.question)] },
      });
    case "comment":
      return addProposal(tx, { ...proposal, state: "ready", result: { ...result, comment: finding.comment } });
    case "triage": {
      // Guidance that arrived during the turn still gets its own.
      const isLast = (await openTasks(tx.db, goal.id)).length === 0;
      return isLast && endGoal(tx, goal, { outcome: "triaged", reason: finding.reason });
    }
    case "unchanged": {
      const causes = goal.tracking?.workingOn;
      const tracking = goal.tracking && causes ? setAside(goal.tracking, causes, "unchanged") : goal.tracking;
      // Where it had a cause, a gate says so.
      return updateGoal(tx, goal.id, {
        tracking,
        setbacks: causes && causeIds(causes).length > 0 ? [] : reasonsFor(finding),
      });
    }
  }
}
