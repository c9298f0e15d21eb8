import { pendingByQueue } from "../../kernel/census.ts";
import type { Store } from "../../kernel/transaction.ts";
import type { QueueDepth } from "../../protocol/upkeep.ts";

/** For each queue, its wake-ups and the rows that wait for them. */
export async function queueDepths({ db, queues }: Pick<Store, "db" | "queues">): Promise<QueueDepth[]> {
  const [jobs, rows] = await Promise.all([queues.counts(), pendingByQueue(db)]);
  return jobs.map((counts) => ({ ...counts, pending: rows.find(({ name }) => name === counts.queue)?.count ?? 0 }));
}
