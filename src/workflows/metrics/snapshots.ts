import { storedSnapshots } from "../../kernel/metrics/snapshots.ts";
import type { Store } from "../../kernel/transaction.ts";
import type { Period, Scope } from "../../policy/metrics/period.ts";
import { withFlow } from "../../policy/metrics/snapshots.ts";
import type { Snapshot } from "../../protocol/metrics.ts";

/** The repositories' own stock and flow, by repository and then oldest first. Without a period, all that is kept. */
export async function snapshots(
  { db }: Pick<Store, "db">,
  { from, to, ...scope }: Scope & Partial<Period>,
): Promise<Snapshot[]> {
  const stored = await storedSnapshots(db, scope);
  return stored.flatMap((snapshot, index) => {
    const [day, earlier] = [new Date(snapshot.day), stored[index - 1]];
    if ((from && day < from) || (to && day >= to)) return [];
    return withFlow(snapshot, earlier?.repositoryId === snapshot.repositoryId ? earlier : undefined);
  });
}
