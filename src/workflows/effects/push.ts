import type { Mirror } from "../../git/mirror.ts";
import { Refusal } from "../../github/errors.ts";
import { ownIdentity } from "../../github/identity.ts";
import { requiresSignatures } from "../../github/rules.ts";
import { createSignedCommit, moveBranch } from "../../github/signed-commit.ts";
import { findGoalById, updateGoal } from "../../kernel/goals.ts";
import { closeProposal, findProposal, updateProposal } from "../../kernel/proposals.ts";
import { type Tx, transact } from "../../kernel/transaction.ts";
import type { Receipt } from "../../platform/documents.ts";
import type { Goal } from "../../policy/goal/state.ts";
import { afterPush } from "../../policy/lifecycle/tracking.ts";
import { breaches } from "../../policy/patch/limits.ts";
import { acceptanceAfter } from "../../policy/proof/plan.ts";
import { commitMessage } from "../../policy/wording/commit.ts";
import { proofCheck } from "../../policy/wording/proof.ts";
import { withMirror } from "../app.ts";
import { exposedWorkflows } from "../exposed-workflows.ts";
import { noteBoundaryRefusal } from "../metrics/evidence.ts";
import { observe } from "../observe.ts";
import { redoOnNewHead } from "../turns/repair.ts";
import { requestProofCheck } from "./check-run.ts";
import type { Handler, IntentTo, Job, Send } from "./handler.ts";
import { type ProvenPatch, restoreProvenPatch } from "./proven-patch.ts";
import { lookAgain } from "./upkeep.ts";

type PushJob = Job<IntentTo<"push">>;

export const push: Handler<IntentTo<"push">> = { find, prepare, settle };

async function find({ app, repository, intent }: PushJob): Promise<Receipt | undefined> {
  const { commit_id: commit } = await findProposal(app.db, intent.proposalId);
  if (!commit) return undefined;
  return withMirror(app, repository, async (mirror) => {
    const head = await mirror.remoteHead(intent.branch);
    return head && (head === commit || (await mirror.contains(head, commit))) ? { commit } : undefined;
  });
}

async function prepare(stale: PushJob): Promise<Send | undefined> {
  const { app, intent } = stale;
  const goal = await findGoalById(app.db, (await findProposal(app.db, intent.proposalId)).goal_id);
  const first = goal.pull_request === null;
  // A lost webhook must not let a push past a closed issue or a stricter config.
  const { repository, head, facts } = await observe(app, stale.repository, goal.pull_request ?? goal.number);
  const job = { ...stale, repository };
  const base = facts?.kind === "pull_request" ? facts.baseBranch : repository.default_branch;
  const [{ login, email }, signed] = await Promise.all([
    ownIdentity(app.github, repository),
    requiresSignatures(app.github, repository, intent.branch, base),
  ]);

  return withMirror(app, repository, async (mirror) => {
    const patch = await restoreProvenPatch(app, mirror, intent.proposalId);
    if (!patch) return undefined;
    const { revision, merge_head } = patch;
    const [breach] = breaches(patch.files, repository.config.limits);
    if (breach) {
      await noteBoundaryRefusal(app, patch);
      throw new Refusal(breach);
    }
    if (first && goal.saw_outsider_text) {
      const privileged_workflows = await exposedWorkflows(mirror, [revision, head ?? revision], intent.branch);
      await transact(app, (tx) => updateProposal(tx, patch.id, { privileged_workflows }));
    }
    const author = { name: login, email };
    const commit = {
      tree: patch.plan.tree,
      parents: merge_head ? [merge_head, revision] : [revision],
      message: commitMessage(patch.result, repository.config.commits.trailers, author),
      author,
      date: patch.created_at,
    };
    const expectedHead = first ? undefined : commit.parents[0];
    return (signed ? signedPush : plainPush)(job, mirror, patch, commit, expectedHead);
  });
}

type Commit = Parameters<Mirror["commit"]>[0];

async function plainPush(
  job: PushJob,
  mirror: Mirror,
  patch: ProvenPatch,
  content: Commit,
  expectedHead: string | undefined,
): Promise<Send> {
  const { app, repository, intent } = job;
  const commit = await mirror.commit(content);
  await transact(app, (tx) => updateProposal(tx, patch.id, { commit_id: commit }));
  return async () => {
    const pushed = await withMirror(app, repository, (current) => current.push(commit, intent.branch, expectedHead));
    if (pushed.outcome === "refused") throw new Refusal(`GitHub refused it: ${pushed.reason}`);
    return readBack(job, pushed.outcome);
  };
}

/** GitHub signs a commit that the App makes through its API. Its tree id is checked against the verified one. */
async function signedPush(
  job: PushJob,
  mirror: Mirror,
  patch: ProvenPatch,
  { tree, parents, message }: Commit,
  expectedHead: string | undefined,
): Promise<Send> {
  const { app, repository, intent } = job;
  const changes = await mirror.changes(patch.revision, tree);
  return async () => {
    // Each signing gives a new id, so an earlier attempt's commit is used again.
    const commit =
      patch.commit_id ?? (await createSignedCommit(app.github, repository, { ...changes, tree, parents, message }));
    await transact(app, (tx) => updateProposal(tx, patch.id, { commit_id: commit }));
    return readBack(job, await moveBranch(app.github, repository, intent.branch, commit, expectedHead));
  };
}

async function readBack(job: PushJob, outcome: "pushed" | "moved"): Promise<Receipt> {
  const receipt = await find(job);
  if (!receipt && outcome === "pushed") throw new Error("The branch does not show the push yet");
  return receipt ?? { moved: true };
}

async function settle(tx: Tx, goal: Goal, { intent, repository }: PushJob, { commit }: Receipt): Promise<void> {
  const proposal = await findProposal(tx.db, intent.proposalId);
  const { id, state, plan, proof, waiver, merge_head, revision, result } = proposal;
  if (state !== "ready" || !plan || !proof) return;
  if (!commit) {
    await redoOnNewHead(tx, goal, proposal, true);
    return lookAgain(tx, goal);
  }
  await requestProofCheck(tx, goal, commit, id, proofCheck({ plan, proof, waiver }));
  if (!goal.tracking) return updateProposal(tx, id, { state: "pushed" });
  await updateGoal(tx, goal.id, {
    tracking: afterPush(goal.tracking, { commit, over: merge_head ?? revision, addressed: result?.threads }, tx.now),
    acceptance: acceptanceAfter({ goal, repository }, proposal),
    setbacks: [],
  });
  await closeProposal(tx, id, "published");
  await lookAgain(tx, goal);
}
