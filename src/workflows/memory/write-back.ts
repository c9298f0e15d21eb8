import { commitSubject } from "../../git/commit-subject.ts";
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
import { eventsAbout, hasEvent, recordEvent } from "../../kernel/events.ts";
import { findGoalById, lockGoal, subjectOf } from "../../kernel/goals.ts";
import { refutedBy } from "../../kernel/memory-hits.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import { findSubject } from "../../kernel/subjects.ts";
import { type Tx, transact } from "../../kernel/transaction.ts";
import { DAY, millisecondsBetween } from "../../platform/clock.ts";
import { isAdopted } from "../../policy/goal/authority.ts";
import type { Goal, Repository } from "../../policy/goal/state.ts";
import { type CardPlan, cardId, type PublishedPatch, planCard } from "../../policy/memory/card.ts";
import { lessonIn } from "../../policy/memory/lesson.ts";
import { SET_ASIDE } from "../../policy/memory/wording.ts";
import type { CardContent } from "../../protocol/memory.ts";
import { type App, withMirror } from "../app.ts";
import { requestSync } from "./provider.ts";

interface NewCard {
  content: CardContent;
  supersedes: string[];
}

/** How long after a goal's end its write-back is tried, and its drafts are kept for that. */
export const WRITE_BACK_PATIENCE = DAY;

/** Turns an ended goal's drafts into its card, or drops them. One event for each ending says which, so it happens once. */
export async function writeBack(app: App, goalId: string): Promise<void> {
  const goal = await findGoalById(app.db, goalId);
  if (!goal.ended_at || millisecondsBetween(goal.ended_at, app.clock()) > WRITE_BACK_PATIENCE) return;
  const repository = await repositoryById(app.db, goal.repository_id);
  const mayEarnOne = repository.config.memory.write_back && goal.ending?.outcome === "merged" && !isAdopted(goal);
  if (!mayEarnOne && !(await hasDrafts(app.db, goalId))) return;
  const event = { id: `write_back:${goalId}:${goal.ended_at.getTime()}`, subject: subjectOf(goal), goalId };
  const subject = await findSubject(app.db, { repositoryId: repository.id, number: goal.pull_request ?? goal.number });
  const published = await publishedPatches(app.db, goalId);
  const patches = mayEarnOne ? await withOpeningLesson(app, repository, published) : published;
  const title = lessonIn({ summary: goal.title ?? "" }, app.secrets).lesson?.summary;
  const plan = planCard({ goal, repository, pullRequest: subject?.facts, title, patches });
  const card =
    "refusal" in plan ? plan : await withMirror(app, repository, (mirror) => pin(app, mirror, repository, goal, plan));

  await transact(app, async (tx) => {
    // It may have been reopened meanwhile, and then it ends again.
    const locked = await lockGoal(tx, goalId);
    if (locked.ended_at?.getTime() !== goal.ended_at?.getTime() || (await hasEvent(tx.db, event.id))) return;
    await dropDrafts(tx, goalId);
    if ("refusal" in card) {
      await recordEvent(tx, { ...event, kind: "card_refused", data: { reason: card.refusal } });
    } else {
      await recordEvent(tx, { ...event, kind: "card_written", data: await store(tx, locked, card) });
      await requestSync(tx, repository);
    }
  });
}

/** A goal that had ended once has lost its drafts, and write-back may have been off. The commit still has a summary. */
async function withOpeningLesson(
  app: App,
  repository: Repository,
  patches: PublishedPatch[],
): Promise<PublishedPatch[]> {
  const [opening] = patches;
  const commit = opening?.commit_id;
  if (!commit || opening.drafted) return patches;
  const summary = await withMirror(app, repository, (mirror) =>
    mirror.read([commit], (gitDir) => commitSubject(gitDir, commit)),
  );
  const { lesson } = lessonIn({ summary }, app.secrets);
  return patches.with(0, { ...opening, lesson });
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

async function store(
  tx: Tx,
  goal: Goal,
  { content, supersedes }: NewCard,
): Promise<{ card: string; superseded: string[] }> {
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
  return { card: id, superseded };
}
