import { repositoriesIn, storedSnapshots } from "../../kernel/metrics/snapshots.ts";
import { SOURCES } from "../../kernel/metrics/sources.ts";
import { tallies } from "../../kernel/metrics/tallies.ts";
import type { Store } from "../../kernel/transaction.ts";
import { type History, impactOf } from "../../policy/metrics/impact.ts";
import { monthStart, type Scope } from "../../policy/metrics/period.ts";
import type { StoredSnapshot } from "../../policy/metrics/snapshots.ts";
import type { ImpactRow } from "../../protocol/metrics.ts";

const MONTHS = 12;

/** The last twelve months, this one included. Repository id, month and metric together identify a row. */
export async function monthlyImpact({ db, clock }: Pick<Store, "db" | "clock">, scope: Scope): Promise<ImpactRow[]> {
  const now = clock();
  const months = Array.from({ length: MONTHS }, (_, index) => monthStart(now, index + 1 - MONTHS));
  const { started, opened, finished, mergedCosts, reviewReady, events, firstPushes } = SOURCES;
  const byMonth = await tallies(
    db,
    { ...scope, from: monthStart(now, -MONTHS), to: monthStart(now, 1) },
    [started, opened, finished, mergedCosts, reviewReady, events, firstPushes],
    "repositoryMonth",
  );
  const repositories = await repositoriesIn(db, scope);
  const snapshots = new Map<number, StoredSnapshot[]>(repositories.map(({ id }) => [id, []]));
  for (const snapshot of await storedSnapshots(db, scope)) snapshots.get(snapshot.repositoryId)?.push(snapshot);
  return repositories.flatMap(({ id, full_name }) => {
    const history: History = { tallyOf: (month) => byMonth.get(`${id}:${month}`), snapshots: snapshots.get(id) ?? [] };
    return impactOf(history, months).map((row) => ({ repositoryId: id, repository: full_name, ...row }));
  });
}
