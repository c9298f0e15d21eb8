import { statusOf } from "../../github/errors.ts";
import { createPullRequest, findPullRequest, type NewPullRequest } from "../../github/pull-requests.ts";
import { updateGoal } from "../../kernel/goals.ts";
import { leaveNote } from "../../kernel/inbox.ts";
import { closeProposal, findProposal } from "../../kernel/proposals.ts";
import { subjectKey } from "../../kernel/subjects.ts";
import { retargetAtPullRequest } from "../../kernel/tasks.ts";
import type { Tx } from "../../kernel/transaction.ts";
import type { Receipt } from "../../platform/documents.ts";
import type { Goal } from "../../policy/goal/state.ts";
import { afterPush, startTracking } from "../../policy/lifecycle/tracking.ts";
import { acceptanceAfter } from "../../policy/proof/plan.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import { titleOf } from "../../policy/wording/commit.ts";
import { describePullRequest } from "../../policy/wording/description.ts";
import { isTemplate, TEMPLATE_FOLDERS } from "../../policy/wording/template.ts";
import { withMirror } from "../app.ts";
import { observe } from "../observe.ts";
import type { Handler, IntentTo, Job, Send } from "./handler.ts";
import { restoreProvenPatch } from "./proven-patch.ts";

type OpeningJob = Job<IntentTo<"pull_request">>;

export const pullRequest: Handler<IntentTo<"pull_request">> = { find, prepare, settle };

async function find(job: OpeningJob): Promise<Receipt | undefined> {
  const number = await findPullRequest(job.app.github, job.repository, job.intent.branch);
  return number === undefined ? undefined : readBack(job, number);
}

/** Also makes the pull request a known subject, so that its webhooks count from here on. */
async function readBack({ app, repository }: Job, number: number): Promise<Receipt> {
  const { facts } = await observe(app, repository, number);
  if (facts?.kind !== "pull_request") throw new Error("GitHub does not show the new pull request yet");
  return { pullRequest: number, commit: facts.head, closes: facts.closes };
}

async function prepare(job: OpeningJob): Promise<Send | undefined> {
  const { app, effect, intent } = job;
  const { repository } = await observe(app, job.repository, effect.number);
  return withMirror(app, repository, async (mirror) => {
    const patch = await restoreProvenPatch(app, mirror, intent.proposalId);
    if (!patch?.commit_id) return undefined;
    const [template] = await mirror.readFiles(patch.revision, isTemplate, TEMPLATE_FOLDERS);
    // A diff also shows removed lines and their neighbours, and a description outlives a rewritten history.
    const files = patch.files.map((file) => ({ ...file, diff: redactSecrets(file.diff, app.secrets) }));
    const body = describePullRequest({
      ...patch,
      files,
      issue: effect.number,
      commit: patch.commit_id,
      template: template?.text,
    });
    return () =>
      send(
        { ...job, repository },
        { head: intent.branch, base: repository.default_branch, title: titleOf(patch.result), body },
      );
  });
}

async function send(job: OpeningJob, content: NewPullRequest): Promise<Receipt> {
  try {
    return await readBack(job, await createPullRequest(job.app.github, job.repository, content));
  } catch (error) {
    // "A pull request already exists": an earlier attempt landed after we had looked for it.
    const earlier = statusOf(error) === 422 && (await find(job));
    if (!earlier) throw error;
    return earlier;
  }
}

async function settle(
  tx: Tx,
  goal: Goal,
  { intent, repository }: OpeningJob,
  { pullRequest: number = 0 }: Receipt,
): Promise<void> {
  const proposal = await findProposal(tx.db, intent.proposalId);
  const commit = proposal.commit_id ?? "";
  await updateGoal(tx, goal.id, {
    pull_request: number,
    tracking: afterPush(startTracking(commit, tx.now), { commit, over: null }, tx.now),
    acceptance: acceptanceAfter({ goal, repository }, proposal),
    setbacks: [],
  });
  await closeProposal(tx, intent.proposalId, "published");
  await retargetAtPullRequest(tx, goal.id);
  await leaveNote(tx, "rollout", subjectKey({ repositoryId: repository.id, number }));
}
