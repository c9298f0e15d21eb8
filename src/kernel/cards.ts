import { sql } from "kysely";
import type { Row } from "../platform/schema.ts";
import type { PublishedPatch } from "../policy/memory/card.ts";
import type { CardState } from "../protocol/memory.ts";
import type { Database, Tx } from "./transaction.ts";

export type Card = Row<"cards">;

export async function addDraft({ db }: Tx, draft: Row<"card_drafts">): Promise<void> {
  await db.insertInto("card_drafts").values(draft).execute();
}

export async function hasDrafts(db: Database, goalId: string): Promise<boolean> {
  const drafts = db.selectFrom("card_drafts").select("goal_id").where("goal_id", "=", goalId);
  return (await drafts.limit(1).executeTakeFirst()) !== undefined;
}

export async function dropDrafts({ db }: Tx, goalId: string): Promise<void> {
  await db.deleteFrom("card_drafts").where("goal_id", "=", goalId).execute();
}

export async function dropDraftsEndedBefore(db: Database, time: Date): Promise<void> {
  const ended = db.selectFrom("goals").select("id").where("ended_at", "<", time);
  await db.deleteFrom("card_drafts").where("goal_id", "in", ended).execute();
}

/** Oldest first. */
export function publishedPatches(db: Database, goalId: string): Promise<PublishedPatch[]> {
  return db
    .selectFrom("proposals")
    .leftJoin("card_drafts", "proposal_id", "proposals.id")
    .select(["change", "proof", "waiver", "commit_id", "lesson"])
    .select(sql<boolean>`proposal_id is not null`.as("drafted"))
    .where("proposals.goal_id", "=", goalId)
    .where("state", "=", "published")
    .where("change", "is not", null)
    .orderBy("created_at")
    .execute();
}

export async function addCard({ db, now }: Tx, card: Omit<Card, "created_at">): Promise<void> {
  await db
    .insertInto("cards")
    .values({ ...card, created_at: now })
    .onConflict((row) => row.doNothing())
    .execute();
}

export function activeCards(db: Database, repositoryId: number, ids: string[]): Promise<Card[]> {
  return db
    .selectFrom("cards")
    .selectAll()
    .where("repository_id", "=", repositoryId)
    .where("state", "=", "active")
    .where((eb) => eb("id", "=", eb.fn.any(eb.val(ids))))
    .execute();
}

/** Of all the active cards, or of those that cite no file but these. */
export async function activeCardIds(db: Database, repositoryId: number, within?: string[]): Promise<string[]> {
  const rows = await db
    .selectFrom("cards")
    .select("id")
    .where("repository_id", "=", repositoryId)
    .where("state", "=", "active")
    .$if(within !== undefined, (query) =>
      query.where(sql<boolean>`jsonb_path_query_array(content, '$.files[*].path') <@ to_jsonb(${within}::text[])`),
    )
    .execute();
  return rows.map(({ id }) => id);
}

export function cardOfGoal(db: Database, goalId: string): Promise<Card | undefined> {
  return db.selectFrom("cards").selectAll().where("goal_id", "=", goalId).executeTakeFirst();
}

export function newestCards(db: Database, repositoryId: number, limit: number): Promise<(Card & { total: number })[]> {
  return db
    .selectFrom("cards")
    .selectAll()
    .select(sql<number>`count(*) over ()`.as("total"))
    .where("repository_id", "=", repositoryId)
    .orderBy("created_at", "desc")
    .orderBy("id")
    .limit(limit)
    .execute();
}

/** A card that is set aside stays so, with its first reason. */
export async function setCardAside(
  { db }: Tx,
  repositoryId: number,
  id: string,
  state: Exclude<CardState, "active">,
  reason: string,
): Promise<void> {
  await db
    .updateTable("cards")
    .set({ state, reason })
    .where("repository_id", "=", repositoryId)
    .where("id", "=", id)
    .where("state", "=", "active")
    .execute();
}

export function deleteCard({ db }: Tx, repositoryId: number, id: string): Promise<Card | undefined> {
  return db
    .deleteFrom("cards")
    .where("repository_id", "=", repositoryId)
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
}
