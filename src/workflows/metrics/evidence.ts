import { hasEvent, recordEvent } from "../../kernel/events.ts";
import { findGoal, findGoalById } from "../../kernel/goals.ts";
import { noteOnce, repeatedComments, revertedGoals, reviewersAsked } from "../../kernel/metrics/facts.ts";
import type { MetricEvent } from "../../kernel/metrics/sources.ts";
import type { Subject } from "../../kernel/subjects.ts";
import { type Store, transact } from "../../kernel/transaction.ts";
import type { PullRequestFacts } from "../../platform/pull-request-documents.ts";
import { isAdopted } from "../../policy/goal/authority.ts";
import type { Goal, Repository } from "../../policy/goal/state.ts";
import { firstPushVerdict, type Signs } from "../../policy/metrics/signs.ts";
import type { Delivery } from "../delivery.ts";

// Facts that no other row keeps. None of them decides anything, and each can be noted any number of times.

/** After every read of a pull request, changed or not: the first comes before its goal knows of it. */
export async function notePullRequest(store: Store, subject: Subject, facts: PullRequestFacts): Promise<void> {
  const goal = await findGoal(store.db, subject);
  if (!goal?.tracking) return;
  const reviewed = facts.reviews.map(({ author }) => author);
  await noteReviewers(store, goal, { reviewed, passedOver: facts.state === "merged" ? "all" : [] });
  if (isAdopted(goal)) return;
  const verdict = firstPushVerdict(facts, goal.tracking);
  if (verdict) await noteOnce(store, goal, `first_push_${verdict}`);
  for (const { id } of facts.reviews.filter((review) => review.verdict === "changes_requested"))
    await noteOnce(store, goal, "changes_requested", `changes_requested:${id}`);
}

/** What became of each suggestion. The first answer stands. */
export async function noteReviewers(
  store: Store,
  goal: Goal,
  { reviewed, passedOver }: { reviewed: string[]; passedOver: string[] | "all" },
): Promise<void> {
  if (!goal.tracking?.reviewers || reviewed.length + passedOver.length === 0) return;
  for (const login of await reviewersAsked(store.db, goal.id)) {
    const isThem = (other: string): boolean => other.toLowerCase() === login;
    const name = `reviewer:${login}`;
    if (reviewed.some(isThem)) await noteOnce(store, goal, "reviewer_accepted", name);
    else if (passedOver === "all" || passedOver.some(isThem)) await noteOnce(store, goal, "reviewer_overridden", name);
  }
}

export async function notePushes(store: Store, subject: Subject, hints: (Delivery & Signs)[]): Promise<void> {
  const heads = hints.flatMap(({ pushedByPerson }) => pushedByPerson ?? []);
  const goal = heads.length > 0 && (await findGoal(store.db, subject));
  if (!goal || isAdopted(goal)) return;
  for (const head of heads) await noteOnce(store, goal, "person_pushed", `person_pushed:${head}`);
}

export async function noteReverts(store: Store, repository: Repository, hints: (Delivery & Signs)[]): Promise<void> {
  for (const { branch, reverts } of hints) {
    if (!reverts || branch !== repository.default_branch) continue;
    for (const goal of await revertedGoals(store.db, repository.id, reverts))
      await noteOnce(store, goal, "merge_reverted");
  }
}

export async function noteBoundaryRefusal(store: Store, turn: { id: string; goal_id: string }): Promise<void> {
  await noteOnce(store, await findGoalById(store.db, turn.goal_id), "boundary_refused", `boundary_refused:${turn.id}`);
}

/** By GitHub's own webhooks, since a worker that writes twice does not know that it did. */
export async function noteDuplicateWrites(store: Store): Promise<void> {
  const kind: MetricEvent = "duplicate_write";
  for (const { id: comment, ...subject } of await repeatedComments(store.db)) {
    const event = { id: `${kind}:${comment}`, kind, subject, data: { comment } };
    if (!(await hasEvent(store.db, event.id))) await transact(store, (tx) => recordEvent(tx, event));
  }
}
