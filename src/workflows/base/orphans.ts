import type { Base, BaseRecord, Records } from "../../chat/base.ts";
import { BATCH_SIZE } from "../../chat/base.ts";
import { ChatError } from "../../chat/errors.ts";
import { doubtRecords, forgetRows, type KnownRow, knownRows, tableIdOf } from "../../kernel/base-rows.ts";
import { inBatches } from "../../platform/batches.ts";
import { KEY, NAME } from "../../policy/base/cells.ts";
import type { BaseOrphans, Orphan } from "../../protocol/base.ts";
import type { App } from "../app.ts";
import { keptKeys } from "./sheets.ts";
import { type Visit, visitTables } from "./visit.ts";

/** Only a row with a key that this Fixloop has written can be an orphan. Other people's rows are never touched. */
export async function reviewOrphans(app: App, base: Base, { remove }: { remove: boolean }): Promise<BaseOrphans> {
  const orphans: Orphan[] = [];
  const attempt = await visitTables(app, base, async (visit) => {
    const { sheet, place } = visit;
    const [tableId, known] = [await tableIdOf(app.db, place), await knownRows(app.db, place)];
    if (!tableId) return;
    const records = base.records(tableId, sheet.columns);
    const listing = await completeListing(records, [...known.values()]);
    const found = orphansIn(visit, listing, known, keptKeys(sheet, await sheet.rows()));
    for (const orphan of found) orphans.push(orphan);
    if (!remove) return;

    await removeAll(visit, records, found);
    // What is forgotten and still wanted, because somebody deleted it, is written again by the next sync.
    const removed = new Set(found.map(({ record }) => record));
    const left = new Set(listing.filter(({ id }) => !removed.has(id)).map(({ cells }) => cells[KEY]));
    const gone = [...known.keys()].filter((key) => !left.has(key));
    for (const keys of inBatches(gone, BATCH_SIZE)) await forgetRows(app.db, place, keys);
  });
  return { orphans, ...attempt };
}

/** Under advanced permissions a search succeeds with some records or none, so each of ours must be accounted for. */
async function completeListing(records: Records, known: KnownRow[]): Promise<BaseRecord[]> {
  const listing = await records.list();
  const listed = new Set(listing.map(({ id }) => id));
  const unlisted = known.flatMap(({ record_id }) => (record_id && !listed.has(record_id) ? [record_id] : []));
  for (const ids of inBatches(unlisted, BATCH_SIZE)) {
    if ((await records.get(ids)).length > 0) throw new ChatError(502, "Lark's listing leaves out rows that exist");
  }
  if (listing.length === 0 && known.some(({ create_token }) => create_token)) {
    throw new ChatError(502, "Lark lists no rows, though some were sent");
  }
  return listing;
}

function orphansIn(
  { sheet }: Visit,
  listing: BaseRecord[],
  known: Map<string, KnownRow>,
  isKept: (key: string) => boolean,
): Orphan[] {
  const keys = new Map(listing.map(({ id, cells }) => [id, cells[KEY]]));
  return listing.flatMap(({ id, cells }) => {
    const row = known.get(String(cells[KEY]));
    if (!row) return [];
    const isCopy = row.record_id !== id && keys.get(row.record_id ?? "") === row.key;
    const reason = isKept(row.key) ? isCopy && "duplicate" : "stale";
    return reason
      ? [{ table: sheet.name, record: id, name: String(cells[NAME] ?? row.key), reason, removed: false }]
      : [];
  });
}

async function removeAll({ app, place, renew }: Visit, records: Records, orphans: Orphan[]): Promise<void> {
  for (const batch of inBatches(orphans, BATCH_SIZE)) {
    const ids = batch.map(({ record }) => record);
    await renew();
    await doubtRecords(app.db, place, ids);
    await records.remove(ids);
    if ((await records.get(ids)).length > 0) throw new ChatError(502, "Rows that Lark removed are still there");
    for (const orphan of batch) orphan.removed = true;
  }
}
