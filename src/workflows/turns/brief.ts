import { checkoutToken } from "../../github/access.ts";
import { Refusal } from "../../github/errors.ts";
import { containsCommit } from "../../github/pull-requests.ts";
import { setCondition } from "../../kernel/conditions.ts";
import { loadGoalState } from "../../kernel/goal-state.ts";
import { findGoalById, updateGoal } from "../../kernel/goals.ts";
import { endTurn, lockRunningTurn, type TurnRow } from "../../kernel/leases.ts";
import { patchOf, updateProposal } from "../../kernel/proposals.ts";
import { transact } from "../../kernel/transaction.ts";
import { MINUTE, millisecondsBetween } from "../../platform/clock.ts";
import { versionsOf } from "../../policy/admission.ts";
import { admissionOf, editQuestion } from "../../policy/goal/admission-step.ts";
import { isAdopted } from "../../policy/goal/authority.ts";
import { stillWanted } from "../../policy/goal/next-step.ts";
import { isAutomatic, lifecycleOf } from "../../policy/goal/pull-request-step.ts";
import type { Dependency, GoalState } from "../../policy/goal/state.ts";
import { without } from "../../policy/lifecycle/tracking.ts";
import { promptFor } from "../../policy/wording/prompt.ts";
import { MAX_DISPOSITIONS } from "../../protocol/result.ts";
import type { Turn } from "../../protocol/turn.ts";
import { changeGoal } from "../advance.ts";
import { type App, withMirror } from "../app.ts";
import { memoryForTurn } from "../memory/recall.ts";
import { observe } from "../observe.ts";
import { gapsToConfirm } from "./discoveries.ts";
import { type FollowUp, gatherFollowUp } from "./follow-up-evidence.ts";
import { type IssueText, readIssueText, withExhibits } from "./issue-text.ts";
import { renew } from "./lease.ts";
import { pin, type Revisions } from "./pin.ts";

/** How long after a merge the default branch may still be read without it. */
const REPLICA_LAG = 2 * MINUTE;

/** Reads GitHub afresh, pins the revision and builds the turn. Returns nothing if what it read forbids the turn. */
export async function briefTurn(app: App, turn: TurnRow): Promise<Turn | undefined> {
  const load = async (): Promise<GoalState> =>
    loadGoalState({ ...app, now: app.clock() }, await findGoalById(app.db, turn.goal_id));
  const { goal, repository: known } = await load();
  const readsText = turn.kind !== "verify";
  const [{ repository, head }, token, written] = await Promise.all([
    observe(app, known, goal.pull_request ?? goal.number),
    checkoutToken(app.github, known),
    readsText ? readIssueText(app, known, goal) : withoutText(goal.number),
    // A follow-up reads the issue too, which an outsider may have edited.
    readsText &&
      goal.pull_request !== null &&
      !isAdopted(goal) &&
      observe(app, known, goal.number, { blockers: false }),
  ]);
  if (turn.kind === "verify" && turn.fence > 1 && !turn.revision && head) await moveToNewBase(app, await load(), head);
  const state = await load();
  const checked = state.issue?.evidence?.text;
  if (readsText && checked && checked !== written.digest) throw new Error("The issue was edited while it was read");
  const exhibits = turn.kind === "fix" ? (admissionOf(state)?.unweighed.slice(0, MAX_DISPOSITIONS) ?? []) : [];
  const text = await withExhibits(app, repository, written, exhibits);
  if (readsText) text.comments.push(...(await gapsToConfirm(app.db, repository.id)));
  const followUp = turn.kind === "follow_up" ? await followUpFor(app, state, turn) : undefined;
  const revisions = revisionsFor(state, turn, head, followUp);
  const missing = turn.kind === "fix" ? await mergesMissingFrom(app, state, revisions.revision) : [];

  const pinned = await changeGoal(app, goal.id, async (tx, locked) => {
    if ((await lockRunningTurn(tx, goal.id))?.id !== turn.id) return undefined;
    for (const dependency of missing) await setCondition(tx, goal.id, dependency, "missing");
    const current = await loadGoalState(tx, locked);
    const mayRead = !readsText || !editQuestion(current);
    if (mayRead && (turn.revision !== null || stillWanted(current, turn.task_id, tx.now))) {
      if (readsText && (exhibits.length > 0 || locked.rulings.shown))
        await updateGoal(tx, goal.id, { rulings: { ...locked.rulings, shown: versionsOf(exhibits) } });
      return pin(tx, current, turn, { ...revisions, text, followUp });
    }
    await endTurn(tx, locked, turn, { state: "void", refund: true });
    return undefined;
  });
  const lease = pinned && (await renew(app, turn, { workDone: false }));
  if (!lease) return undefined;

  // The result will need this revision; fetching it now hides the wait behind the agent's work.
  withMirror(app, repository, (mirror) => mirror.fetch(pinned.revision)).catch((err: unknown) =>
    app.log.debug({ err }, "Mirror not warmed"),
  );
  const checkout = { url: app.github.gitUrl(repository), token };
  const memory = await memoryForTurn(app, { repository, goal, turn, revision: pinned.revision }, pinned.issue);
  const brief = { ...pinned, memory };
  return { id: turn.id, repositoryId: repository.id, ...brief, prompt: promptFor(brief), checkout, lease };
}

/** When verification is tried again, the base may have been mended meanwhile. A patch that still applies moves onto it. */
async function moveToNewBase(app: App, { goal, proposal, repository }: GoalState, revision: string): Promise<void> {
  if (goal.pull_request !== null || !proposal?.change || proposal.revision === revision) return;
  const { id, change } = proposal;
  const patch = await patchOf(app.db, id);
  const applied = patch && (await withMirror(app, repository, (mirror) => mirror.apply(revision, patch)));
  if (!applied || "problem" in applied) return;
  await transact(app, (tx) =>
    updateProposal(tx, id, { revision, patch: applied.patch, change: { ...change, tree: applied.tree } }),
  );
}

function withoutText(number: number): IssueText {
  return { issue: { number, title: "", body: "", author: "", trust: "outsider" }, comments: [] };
}

function followUpFor(app: App, state: GoalState, turn: TurnRow): Promise<FollowUp> | undefined {
  const { pullRequest: facts, goal, tasks, repository } = state;
  const task = tasks.find(({ id }) => id === turn.task_id);
  if (!facts || !task || goal.pull_request === null) return undefined;
  const asked = !isAutomatic(task);
  const causes = without(
    lifecycleOf(state, facts, app.clock()).causes,
    (id) => !asked && goal.tracking?.setAside[id] === "rejected",
  );
  return gatherFollowUp(app, repository, { number: goal.pull_request, facts, causes, asked });
}

function revisionsFor(
  { proposal, pullRequest }: GoalState,
  turn: TurnRow,
  head: string | undefined,
  followUp?: FollowUp,
): Revisions {
  if (turn.revision) return { revision: turn.revision, mergeHead: turn.merge_head ?? undefined };
  if (proposal) return { revision: proposal.revision };
  if (pullRequest) {
    if (turn.kind === "verify") return { revision: pullRequest.head };
    // The pull request can lag behind its branch, and it is the branch that we push to.
    const { baseHead, branchHead } = pullRequest;
    return followUp?.workingOn.conflict ? { revision: baseHead, mergeHead: branchHead } : { revision: branchHead };
  }
  if (!head) throw new Refusal("The repository has no commits.");
  return { revision: head };
}

/** A resumed goal must start from a base that contains what it waited for. */
async function mergesMissingFrom(
  app: App,
  { dependencies, repository }: GoalState,
  revision: string,
): Promise<Dependency[]> {
  const missing: Dependency[] = [];
  for (const dependency of dependencies) {
    const { state, facts } = dependency;
    if (state !== "met" || dependency.repository.id !== repository.id || facts.kind !== "pull_request") continue;
    if (facts.mergeCommit && (await containsCommit(app.github, repository, revision, facts.mergeCommit))) continue;
    const justMerged = millisecondsBetween(new Date(facts.updatedAt), app.clock()) < REPLICA_LAG;
    if (justMerged) throw new Error("The default branch does not show the merge yet");
    missing.push(dependency);
  }
  return missing;
}
