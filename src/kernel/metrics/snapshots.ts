import type { RepositoryTotals } from "../../platform/tables/metrics.ts";
import type { Repository } from "../../policy/goal/state.ts";
import type { Scope } from "../../policy/metrics/period.ts";
import type { StoredSnapshot } from "../../policy/metrics/snapshots.ts";
import { inScope } from "../scope.ts";
import type { Database } from "../transaction.ts";

/** The first of the day stands. */
export async function saveSnapshot(db: Database, id: number, day: string, totals: RepositoryTotals): Promise<void> {
  await db
    .insertInto("repository_snapshots")
    .values({ repository_id: id, day, totals })
    .onConflict((row) => row.doNothing())
    .execute();
}

/** By repository, then oldest first. */
export function storedSnapshots(db: Database, scope: Scope): Promise<StoredSnapshot[]> {
  return db
    .selectFrom("repository_snapshots")
    .innerJoin("repositories", "id", "repository_id")
    .select(["id as repositoryId", "full_name as repository", "day", "totals"])
    .where(inScope(scope.repositoryIds))
    .orderBy("full_name")
    .orderBy("id")
    .orderBy("day")
    .execute();
}

export function repositoriesWithoutSnapshot(db: Database, day: string): Promise<Repository[]> {
  const taken = db.selectFrom("repository_snapshots").select("repository_id").where("day", "=", day);
  return db.selectFrom("repositories").selectAll().where("access", "=", "ok").where("id", "not in", taken).execute();
}

export function repositoriesIn(
  db: Database,
  { repositoryIds }: Scope,
): Promise<Pick<Repository, "id" | "full_name">[]> {
  return db
    .selectFrom("repositories")
    .select(["id", "full_name"])
    .orderBy("full_name")
    .orderBy("id")
    .where(inScope(repositoryIds, "id"))
    .execute();
}

/** These two tables are the only ones that gain rows with time alone. */
export async function forgetDaysBefore(db: Database, day: string): Promise<void> {
  for (const table of ["repository_snapshots", "unchanged_observations"] as const)
    await db.deleteFrom(table).where("day", "<", day).execute();
}
