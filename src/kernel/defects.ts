import { randomUUID } from "node:crypto";
import { type RawBuilder, sql } from "kysely";
import type { Row } from "../platform/schema.ts";
import type { Database, Tx } from "./transaction.ts";

export type DefectRow = Row<"defects">;

/** A defect that any goal of the repository has reported before is not taken again, whatever became of it. */
export async function addDefect({ db }: Tx, defect: Omit<DefectRow, "id">): Promise<void> {
  await db
    .insertInto("defects")
    .values({ id: randomUUID(), ...defect })
    .onConflict((row) => row.doNothing())
    .execute();
}

/** As a column, so that loading a goal takes no further query. */
export function defectsOf(goalId: string): RawBuilder<DefectRow> {
  return sql`(select * from defects where goal_id = ${goalId} order by id)`;
}

export function findDefect(db: Database, id: string): Promise<DefectRow | undefined> {
  return db.selectFrom("defects").selectAll().where("id", "=", id).executeTakeFirst();
}

export async function closeDefect(
  { db }: Tx,
  id: string,
  state: Exclude<DefectRow["state"], "pending">,
  issue?: number,
): Promise<void> {
  await db.updateTable("defects").set({ state, issue, report: null }).where("id", "=", id).execute();
}

/** Unlike a rejected one, such a defect can be reported again. */
export async function forgetPendingDefects({ db }: Tx, goalId: string): Promise<void> {
  await db.deleteFrom("defects").where("goal_id", "=", goalId).where("state", "=", "pending").execute();
}

/** Those that still await an answer. One whose filing was asked for stays with the grant that it has. */
export async function passDefectsOn({ db }: Tx, fromGoal: string, toGoal: string): Promise<void> {
  await db
    .updateTable("defects")
    .set({ goal_id: toGoal })
    .where("goal_id", "=", fromGoal)
    .where("state", "=", "pending")
    .where(sql<boolean>`not exists (select from effects where key = 'create_issue:' || defects.id)`)
    .execute();
}
