import { type Insertable, type RawBuilder, sql, type UpdateObject } from "kysely";
import type { Schema } from "../platform/schema.ts";
import type { PatchRecord, Proposal } from "../policy/goal/state.ts";
import type { AgentResult } from "../protocol/result.ts";
import type { Database, Tx } from "./transaction.ts";

const IS_LIVE = sql<boolean>`state in ('verifying', 'ready', 'pushed')`;

const ALL_BUT_THE_PATCH = [
  "id",
  "goal_id",
  "state",
  "revision",
  "merge_head",
  "repair",
  "change",
  "result",
  "guidance",
  "plan",
  "proof",
  "waiver",
  "privileged_workflows",
  "commit_id",
  "created_at",
] as const;
const COLUMNS = sql.raw(ALL_BUT_THE_PATCH.join());

export async function addProposal(
  { db, now }: Tx,
  values: Omit<Insertable<Schema["proposals"]>, "created_at">,
): Promise<void> {
  await db
    .insertInto("proposals")
    .values({ ...values, created_at: now })
    .execute();
}

export function liveProposalOf(goalId: string): RawBuilder<Proposal> {
  return sql`(select ${COLUMNS} from proposals where goal_id = ${goalId} and ${IS_LIVE})`;
}

export async function liveProposal(db: Database, goalId: string): Promise<Proposal | undefined> {
  return (await liveProposalOf(goalId).execute(db)).rows[0];
}

export function findProposal(db: Database, id: string): Promise<Proposal> {
  return db.selectFrom("proposals").select(ALL_BUT_THE_PATCH).where("id", "=", id).executeTakeFirstOrThrow();
}

/** Null once the proposal is closed. */
export async function patchOf(db: Database, id: string): Promise<Uint8Array | null> {
  return (await db.selectFrom("proposals").select("patch").where("id", "=", id).executeTakeFirstOrThrow()).patch;
}

/** Changes nothing once the proposal is closed. */
export async function updateProposal(
  { db }: Tx,
  id: string,
  changes: UpdateObject<Schema, "proposals">,
): Promise<void> {
  await db.updateTable("proposals").set(changes).where("id", "=", id).where(IS_LIVE).execute();
}

/** As a column, so that loading a goal takes no further query. */
export function publishedPatchesOf(goalId: string): RawBuilder<PatchRecord> {
  return sql`(
    select revision, change, result, plan, proof, waiver, privileged_workflows from proposals
    where goal_id = ${goalId} and state = 'published' and change is not null order by created_at
  )`;
}

/** Keeps the ids and the proof. What the agent said of a published patch stays for its reviewers, until `eraseProse`. */
export function closeProposal(tx: Tx, id: string, state: "published" | "discarded"): Promise<void> {
  const result = state === "published" ? sql<AgentResult | null>`case when change is not null then result end` : null;
  return updateProposal(tx, id, { state, patch: null, result, guidance: null });
}

export async function eraseProse({ db }: Tx, goalId: string): Promise<void> {
  await db.updateTable("proposals").set({ result: null }).where("goal_id", "=", goalId).execute();
}
