import { sql } from "kysely";
import { digest } from "../platform/digest.ts";
import type { PreferenceRow } from "../policy/memory/preferences.ts";
import type { Surface } from "../protocol/memory.ts";
import { recordEvent } from "./events.ts";
import type { Subject } from "./subjects.ts";
import type { Database, Tx } from "./transaction.ts";

/** Oldest first. */
export function preferencesOf(db: Database, repositoryId: number, surfaces?: Surface[]): Promise<PreferenceRow[]> {
  return db
    .selectFrom("preferences")
    .selectAll()
    .where("repository_id", "=", repositoryId)
    .$if(surfaces !== undefined, (query) => query.where("surface", "in", surfaces ?? []))
    .orderBy("created_at")
    .orderBy("id")
    .execute();
}

export async function addPreference(tx: Tx, preference: Omit<PreferenceRow, "created_at">): Promise<void> {
  await tx.db
    .insertInto("preferences")
    .values({ ...preference, created_at: tx.now })
    .onConflict((row) => row.doNothing())
    .execute();
  if (preference.hours) await retimeChatRequests(tx, preference.repository_id);
}

export async function deletePreference(tx: Tx, repositoryId: number, id: string): Promise<PreferenceRow | undefined> {
  const deleted = await tx.db
    .deleteFrom("preferences")
    .where("repository_id", "=", repositoryId)
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
  if (deleted) await eraseRepliesAbout(tx, deleted);
  if (deleted?.hours) await retimeChatRequests(tx, repositoryId);
  return deleted;
}

/** Our record of a list, posted on GitHub or in chat, has the preference's words too. */
async function eraseRepliesAbout({ db }: Tx, { repository_id, id }: PreferenceRow): Promise<void> {
  const field = sql`case intent ->> 'kind' when 'reply' then 'body' when 'chat_reply' then 'text' end`;
  await db
    .updateTable("effects")
    .set({ intent: sql`jsonb_set(intent, array[${field}], '""')` })
    .where((eb) => eb.and({ repository_id, state: "done" }))
    .where(sql<boolean>`strpos(intent ->> (${field}), ${id}) > 0`)
    .execute();
}

/** Messages that wait for the old window are due again, so that the sweep has them look at the new one. */
async function retimeChatRequests({ db, now }: Tx, repositoryId: number): Promise<void> {
  await db
    .updateTable("effects")
    .set({ due_at: now })
    .where("repository_id", "=", repositoryId)
    .where("state", "=", "pending")
    .where("lock_id", "is", null)
    .where(sql`intent ->> 'kind'`, "=", "chat_request")
    .execute();
}

export interface PreferenceUse {
  subject: Subject;
  goalId: string | undefined;
  /** The turn's id, or the effect's key. */
  on: string;
}

/** One receipt for each surface. It shows which words were applied, without keeping them past a `forget`. */
export async function recordPreferenceUse(
  tx: Tx,
  { subject, goalId, on }: PreferenceUse,
  preferences: PreferenceRow[],
): Promise<void> {
  for (const surface of new Set(preferences.map((preference) => preference.surface))) {
    const used = preferences.filter((preference) => preference.surface === surface);
    const receipt = digest([on, surface, used.map(({ text }) => text)]);
    const data = { on, surface, preferences: used.map(({ id }) => id), receipt };
    await recordEvent(tx, { id: `preference_applied:${receipt}`, kind: "preference_applied", subject, goalId, data });
  }
}

/** What the turn that opened a goal's pull request wrote under a `summary` preference. Erased when the goal ends. */
export async function reviewerSummaryOf(db: Database, goalId: string): Promise<string | undefined> {
  const opening = await db
    .selectFrom("proposals")
    .select("result")
    .where("goal_id", "=", goalId)
    .where("state", "=", "published")
    .where("change", "is not", null)
    .orderBy("created_at")
    .executeTakeFirst();
  return opening?.result?.reviewerSummary;
}
