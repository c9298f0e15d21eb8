import { cardOfGoal, setCardAside } from "../../kernel/cards.ts";
import { recordGoalEvent } from "../../kernel/events.ts";
import { turnToRate } from "../../kernel/memory-hits.ts";
import { addPreference, preferencesOf } from "../../kernel/preferences.ts";
import { earliest, later, SECOND } from "../../platform/clock.ts";
import { hintText } from "../../policy/commands/hints.ts";
import type { Rating } from "../../policy/commands/teach.ts";
import { agreedHours, MAX_PREFERENCES, readPreference } from "../../policy/memory/preferences.ts";
import { MEMORY_REPLIES, SET_ASIDE } from "../../policy/memory/wording.ts";
import { erase } from "../memory/manage.ts";
import { requestSync } from "../memory/provider.ts";
import type { CommandContext, Reply } from "./context.ts";

export async function remember({ tx, repository, subject, order }: CommandContext, text: string): Promise<Reply> {
  const stated = readPreference(text);
  if (stated === "empty") return hintText({ kind: "no_preference" });
  if (stated === "inexact_hours") return MEMORY_REPLIES.inexactHours();
  const others = (await preferencesOf(tx.db, repository.id)).filter(({ id }) => id !== stated.id);
  if (others.length >= MAX_PREFERENCES) return MEMORY_REPLIES.full();
  await addPreference(tx, { ...stated, repository_id: repository.id, number: subject.number, given_by: order.by });
  return MEMORY_REPLIES.remembered(stated, stated.hours !== null && !agreedHours([...others, stated]));
}

export async function forget({ tx, repository, order }: CommandContext, id: string): Promise<Reply> {
  return (await erase(tx, repository, id, order.by)) ? undefined : MEMORY_REPLIES.unknown();
}

export async function listPreferences({ tx, repository }: CommandContext): Promise<Reply> {
  return MEMORY_REPLIES.preferences(await preferencesOf(tx.db, repository.id));
}

/** A card that is written later looks for the rating itself. */
export async function rate(context: CommandContext, rating: Rating, why: string): Promise<Reply> {
  const { tx, goal, repository, order, receivedAt } = context;
  // A delivery can be late, and GitHub's times count whole seconds.
  const givenBy = earliest(receivedAt, later(new Date(order.at), SECOND));
  const turn = goal && (await turnToRate(tx.db, goal.id, givenBy));
  if (!turn) return MEMORY_REPLIES.nothingToRate();
  await recordGoalEvent(tx, goal, "rated", {
    turn,
    by: order.by,
    rating,
    why,
    at: order.at,
    commentId: order.commentId,
  });
  const card = rating === "bad" && (await cardOfGoal(tx.db, goal.id));
  if (card) {
    await setCardAside(tx, repository.id, card.id, "quarantined", SET_ASIDE.ratedBad);
    await requestSync(tx, repository);
  }
  return undefined;
}
