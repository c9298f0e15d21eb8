import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { later, SECOND } from "../platform/clock.ts";
import { DEFAULT_CONFIG } from "../policy/config-file.ts";
import type { Repository } from "../policy/goal/state.ts";
import type { Config } from "../protocol/config.ts";
import { leaveNote } from "./inbox.ts";
import type { Database, Store, Tx } from "./transaction.ts";
import { transact } from "./transaction.ts";

/** Without a `config`, because the file is broken, the last good one is kept for turns that are already running. */
export type RepositoryFacts = Omit<Repository, "observed_at" | "monitor_at" | "quiet_looks" | "config"> & {
  config?: Config;
};

export function findRepository(db: Database, id: number): Promise<Repository | undefined> {
  return db.selectFrom("repositories").selectAll().where("id", "=", id).executeTakeFirst();
}

/** For the repository of a goal or an effect, which always exists. */
export function repositoryById(db: Database, id: number): Promise<Repository> {
  return db.selectFrom("repositories").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
}

/** A name can pass from one repository to another; the one last seen under it has it. */
export function findRepositoryByName(db: Database, fullName: string): Promise<Repository | undefined> {
  return db
    .selectFrom("repositories")
    .selectAll()
    .where((eb) => eb(eb.fn("lower", ["full_name"]), "=", fullName.toLowerCase()))
    .orderBy("observed_at", "desc")
    .executeTakeFirst();
}

/** Stores an observation unless it is old news, and has the repository's goals reconsidered if it changed anything. */
export async function saveRepository(
  store: Store,
  facts: RepositoryFacts,
  known: Repository | undefined,
  observedAt: Date,
): Promise<Repository> {
  if (known && isDeepStrictEqual({ ...known, ...facts }, known)) return known;
  const observed = { ...facts, observed_at: observedAt };
  const first = { config: DEFAULT_CONFIG, monitor_at: later(observedAt, store.timers.monitorMs), quiet_looks: 0 };
  await transact(store, async (tx) => {
    await tx.db
      .insertInto("repositories")
      .values({ ...first, ...observed })
      .onConflict((row) => row.column("id").doUpdateSet(observed).where("repositories.observed_at", "<=", observedAt))
      .execute();
    if (known || facts.config?.backlog.label) await reconsiderGoals(tx, facts.id);
  });
  return { ...first, ...known, ...observed };
}

/** Records that we cannot work in a repository, and lets its goals and those that wait for it know. */
export function setAccess(store: Store, id: number, access: "unreachable" | "gone"): Promise<void> {
  return transact(store, async (tx) => {
    const changed = await tx.db
      .updateTable("repositories")
      .set({ access, observed_at: tx.now })
      .where("id", "=", id)
      .where("access", "not in", [access, "gone"])
      .returning("id")
      .executeTakeFirst();
    if (changed) await reconsiderGoals(tx, id);
  });
}

/** Its own, and those that wait for something in it. */
export async function reconsiderGoals(tx: Tx, id: number): Promise<void> {
  await leaveNote(tx, "dispatch", String(id));
  await leaveNote(tx, "rollout", String(id));
  await leaveNote(tx, "backlog", String(id));
}

/** The wait between looks starts at this share of the longest, and doubles while webhooks prove reliable. */
const SHORTEST_SHARE = 1 / 4;

const HAS_BACKLOG = sql<boolean>`config -> 'backlog' ->> 'label' is not null`;

/** Takes the repositories that have something to watch and are due a look. */
export async function takeRepositoriesToMonitor(db: Database, now: Date, longestMs: number): Promise<number[]> {
  const open = db.selectFrom("goals").where("ended_at", "is", null);
  const awaited = open.innerJoin("conditions", "goal_id", "goals.id").where("state", "in", ["pending", "cycle"]);
  const watched = open.select("repository_id").union(awaited.select("conditions.repository_id"));
  const share = sql`least(1, ${SHORTEST_SHARE}::float8 * 2 ^ least(quiet_looks + 1, 10))`;
  const rows = await db
    .updateTable("repositories")
    .set({
      monitor_at: sql`${now}::timestamptz + make_interval(secs => ${longestMs / SECOND} * ${share})`,
      quiet_looks: sql`quiet_looks + 1`,
    })
    .where("monitor_at", "<=", now)
    .where("access", "!=", "gone")
    .where((eb) => eb("id", "in", watched).or(HAS_BACKLOG))
    .returning("id")
    .execute();
  return rows.map(({ id }) => id);
}

/** A look has found what no webhook told, so more may be missing. */
export async function monitorSoon(db: Database, id: number, now: Date, longestMs: number): Promise<void> {
  const monitor_at = later(now, longestMs * SHORTEST_SHARE);
  await db.updateTable("repositories").set({ monitor_at, quiet_looks: 0 }).where("id", "=", id).execute();
}

export async function repositoriesOf(db: Database, installationId: number): Promise<number[]> {
  const rows = await db.selectFrom("repositories").select("id").where("installation_id", "=", installationId).execute();
  return rows.map(({ id }) => id);
}

export function listRepositories(db: Database): Promise<Pick<Repository, "id" | "full_name">[]> {
  return db.selectFrom("repositories").select(["id", "full_name"]).where("access", "!=", "gone").execute();
}
