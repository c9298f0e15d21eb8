import { findEffect, hastenEffect, rearmEffect } from "../../kernel/effects.ts";
import {
  entriesBehind,
  type Failure,
  forgetFailures,
  listParked,
  lockParked,
  restartGoalFailure,
} from "../../kernel/failures.ts";
import type { Scope } from "../../kernel/health.ts";
import { markHandled, restartEntry } from "../../kernel/inbox.ts";
import { type Store, type Tx, transact } from "../../kernel/transaction.ts";
import type { Parked, ParkedSelection } from "../../protocol/upkeep.ts";

const MOST_LISTED = 1000;

/** The work that kept failing and was put out of the way, the latest first. */
export async function parkedWork({ db }: Pick<Store, "db">, scope: Scope = {}): Promise<Parked[]> {
  return (await listParked(db, scope, MOST_LISTED)).map((row) => ({
    id: row.id,
    kind: row.kind,
    queue: row.queue,
    repositoryId: row.repository_id,
    repository: row.full_name,
    number: row.number,
    tries: row.tries,
    error: row.error,
    parkedAt: row.parked_at.toISOString(),
    retryAt: row.retry_at?.toISOString() ?? null,
  }));
}

/** Has parked work tried now, with all its tries anew. Returns how much there was. */
export function retryParked(store: Store, selection: ParkedSelection): Promise<number> {
  return transact(store, async (tx) => {
    const parked = await lockParked(tx, selection);
    for (const failure of parked) await retry(tx, failure);
    return parked.length;
  });
}

async function retry(tx: Tx, { id, kind, key, repository_id }: Failure): Promise<void> {
  if (kind === "goal") {
    await restartGoalFailure(tx, id);
    return tx.wake("dispatch", String(repository_id));
  }
  await forgetFailures(tx.db, kind, [key]);
  if (kind === "entry") return restartEntry(tx, key);
  const effect = await findEffect(tx.db, key);
  if (effect.state === "failed") await rearmEffect(tx, effect);
  else await hastenEffect(tx, effect);
}

/** Gives up on parked entries and on writes that have ended in failure. Returns how many there were. */
export function dropParked(store: Store, selection: ParkedSelection): Promise<number> {
  return transact(store, async (tx) => {
    // A goal, or a write that is still wanted, would only fail again out of sight.
    const droppable = (await lockParked(tx, selection)).filter(({ kind, retry_at }) => kind === "entry" || !retry_at);
    for (const { kind, key } of droppable) await forgetFailures(tx.db, kind, [key]);
    // An entry that a sweep has just revived would otherwise still be carried out.
    await markHandled(tx.db, await entriesBehind(tx.db, droppable));
    return droppable.length;
  });
}
