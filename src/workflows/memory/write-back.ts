import { blobIds } from "../../git/list-files.ts";
import type { Mirror } from "../../git/mirror.ts";
import { Lagging } from "../../github/errors.ts";
import {
  activeCardIds,
  activeCards,
  addCard,
  dropDrafts,
  hasDrafts,
  publishedPatches,
  setCardAside,
} from "../../kernel/cards.ts";
import { eventsAbout, recordGoalEvent } from "../../kernel/events.ts";
import { findGoalById, lockGoal } from "../../kernel/goals.ts";
import { refutedBy } from "../../kernel/memory-hits.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import { findSubject } from "../../kernel/subjects.ts";
import { type Tx, transact } from "../../kernel/transaction.ts";
import type { Goal, Repository } from "../../policy/goal/state.ts";
import { type CardPlan, cardId, planCard } from "../../policy/memory/card.ts";
import { SET_ASIDE } from "../../policy/memory/wording.ts";
import type { CardContent } from "../../protocol/memory.ts";
import { type App, withMirror } from "../app.ts";
import { requestSync } from "./provider.ts";

interface NewCard {
  content: CardContent;
  supersedes: string[];
}

/** Turns an ended goal's drafts into its card, or drops them. They go in the same commit, so it happens once. */
export async function writeBack(app: App, goalId: string): Promise<void> {
  if (!(await hasDrafts(app.db, goalId))) return;
  const goal = await findGoalById(app.db, goalId);
  if (!goal.ending) return;
  const repository = await repositoryById(app.db, goal.repository_id);
  const subject = await findSubject(app.db, { repositoryId: repository.id, number: goal.pull_request ?? goal.number });
  const patches = await publishedPatches(app.db, goalId);
  const plan = planCard({ goal, repository, pullRequest: subject?.facts, patches });
  const card =
    "refusal" in plan ? plan : await withMirror(app, repository, (mirror) => pin(app, mirror, repository, goal, plan));

  await transact(app, async (tx) => {
    // It may have been reopened meanwhile, and then it ends again.
    const locked = await lockGoal(tx, goalId);
    if (locked.ended_at?.getTime() !== goal.ended_at?.getTime() || !(await dropDrafts(tx, goalId))) return;
    if ("refusal" in card) return recordGoalEvent(tx, goal, "card_refused", { reason: card.refusal });
    await store(tx, locked, card);
    await requestSync(tx, repository);
  });
}

async function pin(app: App, mirror: Mirror, repository: Repository, goal: Goal, plan: CardPlan): Promise<NewCard> {
  const { paths, ...card } = plan;
  const { revision } = card;
  const head = await mirror.remoteHead(repository.default_branch);
  if (!head || !(await mirror.contains(head, revision))) throw new Lagging("The default branch lacks the merge.");
  const blobs = await mirror.read([revision], (gitDir) => blobIds(gitDir, revision, paths));
  const files = paths.map((path) => ({ path, digest: blobs.get(path) ?? null }));

  const rivals = [...(await activeCardIds(app.db, repository.id, paths)), ...(await refutedBy(app.db, goal.id))];
  const supersedes: string[] = [];
  // History says which card is the later one. The order in which merges reach us does not.
  for (const { id, content } of await activeCards(app.db, repository.id, rivals))
    if (await mirror.contains(revision, content.revision)) supersedes.push(id);
  return { content: { ...card, files }, supersedes: supersedes.sort() };
}

async function store(tx: Tx, goal: Goal, { content, supersedes }: NewCard): Promise<void> {
  const ratings = await eventsAbout(tx.db, goal.repository_id, [goal.number], "rated");
  const ratedBad = ratings.some(({ goal_id, data }) => goal_id === goal.id && data.rating === "bad");
  const id = cardId(content);
  await addCard(tx, {
    repository_id: goal.repository_id,
    id,
    goal_id: goal.id,
    issue: goal.number,
    pull_request: goal.pull_request ?? goal.number,
    state: ratedBad ? "quarantined" : "active",
    reason: ratedBad ? SET_ASIDE.ratedBad : null,
    content,
    trust: goal.saw_outsider_text ? "outsider" : "writer",
  });
  const superseded = ratedBad ? [] : supersedes;
  for (const old of superseded) await setCardAside(tx, goal.repository_id, old, "superseded", SET_ASIDE.superseded(id));
  await recordGoalEvent(tx, goal, "card_written", { card: id, superseded });
}
