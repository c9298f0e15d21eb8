import { sql } from "kysely";
import type { Row } from "../platform/schema.ts";
import type { Hit } from "../protocol/memory.ts";
import type { Database, Tx } from "./transaction.ts";

type HitRow = Row<"memory_hits">;

/** Returns those that the turn had not met before. */
export async function addHits({ db }: Tx, turnId: string, hits: Hit[]): Promise<HitRow[]> {
  if (hits.length === 0) return [];
  return db
    .insertInto("memory_hits")
    .values(hits.map(({ id, verdict }) => ({ turn_id: turnId, id, verdict })))
    .onConflict((row) => row.doNothing())
    .returningAll()
    .execute();
}

/** Returns false unless the turn was given that hit, and has said nothing of it yet. */
export async function judgeHit({ db }: Tx, turnId: string, id: string, outcome: HitRow["outcome"]): Promise<boolean> {
  const judged = await db
    .updateTable("memory_hits")
    .set({ outcome })
    .where((eb) => eb.and({ turn_id: turnId, id, verdict: "confirmed" }))
    .where("outcome", "is", null)
    .returning("id")
    .executeTakeFirst();
  return judged !== undefined;
}

/** What the turns behind a goal's published patches found to be wrong. */
export async function refutedBy(db: Database, goalId: string): Promise<string[]> {
  const rows = await db
    .selectFrom("memory_hits")
    .innerJoin("proposals", "proposals.id", "turn_id")
    .select("memory_hits.id")
    .where((eb) => eb.and({ goal_id: goalId, state: "published", outcome: "refuted" }))
    .execute();
  return rows.map(({ id }) => id);
}

/** The agent's turn that a person means: the last to end before `time`, unless its patch is still being proven. */
export async function turnToRate(db: Database, goalId: string, time: Date): Promise<string | undefined> {
  const turn = await db
    .selectFrom("turns")
    .leftJoin("proposals", "proposals.id", "turns.id")
    .select("turns.id")
    .where("turns.goal_id", "=", goalId)
    .where("turns.state", "=", "settled")
    .where("kind", "!=", "verify")
    .where("ended_at", "<=", time)
    .orderBy(sql`proposals.state is not distinct from 'verifying'`)
    .orderBy("ended_at", "desc")
    .limit(1)
    .executeTakeFirst();
  return turn?.id;
}
