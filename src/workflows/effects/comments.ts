import { addThumbsUp, type CommentSearch, createComment, editComment, findOwnComment } from "../../github/comments.ts";
import { updateGoal } from "../../kernel/goals.ts";
import { spendGrants } from "../../kernel/grants.ts";
import { closeProposal, findProposal } from "../../kernel/proposals.ts";
import { openTasks } from "../../kernel/tasks.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { later, MINUTE } from "../../platform/clock.ts";
import { digest } from "../../platform/digest.ts";
import type { Receipt } from "../../platform/documents.ts";
import { DIAGNOSIS } from "../../policy/goal/authority.ts";
import type { Goal } from "../../policy/goal/state.ts";
import { inertWithin } from "../../policy/text/markdown.ts";
import { paragraphs } from "../../policy/wording/list.ts";
import { endGoal } from "../advance.ts";
import { refreshRepository } from "../observe-repository.ts";
import type { Handler, IntentTo, Job, Send } from "./handler.ts";

export const MARKER_START = "<!-- fixloop:";

const CLOCK_SLACK = 10 * MINUTE;
const LONGEST_COMMENT = 60_000;

export const reply: Handler<IntentTo<"reply">> = { find, prepare: prepareReply };
export const reaction: Handler<IntentTo<"reaction">> = { prepare: prepareReaction };
export const statusComment: Handler<IntentTo<"status_comment">> = { prepare: prepareStatus };
export const agentComment: Handler<IntentTo<"comment">> = { find, prepare: prepareDraft, settle: settleDraft };

export function markerOf({ effect }: Job): string {
  return `${MARKER_START}${digest(effect.key).slice(0, 16)} -->`;
}

const LEADING_MARKER = new RegExp(`^${MARKER_START}([0-9a-f]{16}) -->`);

/** The digest in the marker with which each of our comments begins. */
export function markerIn(body: string): string | undefined {
  return LEADING_MARKER.exec(body)?.[1];
}

export function searchFor(job: Job): CommentSearch {
  return { number: job.effect.number, marker: markerOf(job), since: later(job.effect.created_at, -CLOCK_SLACK) };
}

async function find(job: Job): Promise<Receipt | undefined> {
  const commentId = await findOwnComment(job.app.github, job.repository, searchFor(job));
  return commentId === undefined ? undefined : { commentId };
}

async function post(job: Job, body: string): Promise<Receipt> {
  const { app, repository, effect } = job;
  return { commentId: await createComment(app.github, repository, effect.number, paragraphs(markerOf(job), body)) };
}

async function edit(job: Job, comment: Receipt | null | undefined, body: string): Promise<Receipt | undefined> {
  if (!comment?.commentId) return undefined;
  const edited = await editComment(job.app.github, job.repository, comment.commentId, paragraphs(markerOf(job), body));
  return edited ? comment : undefined;
}

function prepareReply(job: Job<IntentTo<"reply">>): Send {
  return () => post(job, job.intent.body);
}

function prepareReaction({ app, repository, intent }: Job<IntentTo<"reaction">>): Send {
  return async () => ({ reactionId: await addThumbsUp(app.github, repository, intent.commentId) });
}

/** Edits the comment that we know of, or one that an unanswered request left behind, before it posts a new one. */
function prepareStatus(job: Job<IntentTo<"status_comment">>): Send {
  const { effect, intent } = job;
  return async () =>
    (await edit(job, effect.receipt, intent.body)) ??
    (await edit(job, effect.uncertain ? await find(job) : undefined, intent.body)) ??
    post(job, intent.body);
}

async function prepareDraft(job: Job<IntentTo<"comment">>): Promise<Send | undefined> {
  const { result, revision } = await findProposal(job.app.db, job.intent.proposalId);
  if (!result?.comment) return undefined;
  // A lost webhook must not let it past a stricter config.
  await refreshRepository(job.app, job.repository);
  const body = paragraphs(
    inertWithin(result.comment, LONGEST_COMMENT),
    `<sub>Written by a coding agent, from the code at ${revision}.</sub>`,
  );
  return () => post(job, body);
}

async function settleDraft(
  tx: Tx,
  goal: Goal,
  { intent }: Job<IntentTo<"comment">>,
  { commentId }: Receipt,
): Promise<void> {
  const { result } = await findProposal(tx.db, intent.proposalId);
  await closeProposal(tx, intent.proposalId, "published");
  if (goal.ending || (await openTasks(tx.db, goal.id)).length > 0) return;
  await spendGrants(tx, goal.id, DIAGNOSIS);
  const asks = Boolean(result?.question) || result?.cause === "under_specified";
  if (asks) await updateGoal(tx, goal.id, { awaits_reporter: commentId });
  const next = asks ? "The reporter's reply will resume the work." : "There is no patch.";
  await endGoal(tx, goal, { outcome: "commented", reason: `The agent's comment was posted. ${next}` });
}
