import { randomUUID } from "node:crypto";
import type { BaseRecord, Records } from "../../chat/base.ts";
import { ChatError } from "../../chat/errors.ts";
import { type KnownRow, saveRows } from "../../kernel/base-rows.ts";
import { digest } from "../../platform/digest.ts";
import { type Cells, holds, KEY } from "../../policy/base/cells.ts";
import type { Visit } from "./visit.ts";

/** A row as it should be, and what is known of its record. */
export interface Change {
  key: string;
  version: string;
  cells: Cells;
  recordId: string | null;
  /** That of an earlier create whose fate is unknown. */
  token: string | null;
}

/** Looks, writes what differs, and reads it back. Returns how many of the rows are now known to be right. */
export async function writeBatch(visit: Visit, records: Records, changes: Change[]): Promise<number> {
  const save = (rows: KnownRow[]): Promise<void> => saveRows(visit.app.db, visit.place, rows);
  const looked = await look(records, changes);
  await visit.renew();
  // A write that takes effect unconfirmed must not leave the old digest behind: the source could change back to it.
  await save(looked.map(({ change, record }) => (record ? verdict(change, record) : unconfirmed(change, null))));

  const updates = looked.flatMap(({ change, record }) =>
    record && !holds(record.cells, change.cells) ? [{ id: record.id, cells: change.cells }] : [],
  );
  if (updates.length > 0) await records.update(updates);
  const missing = looked.flatMap(({ change, record }) => (record ? [] : [change]));
  const written = [...updates];
  for (const token of new Set(missing.map(({ token }) => token))) {
    const together = missing.filter((change) => change.token === token);
    written.push(...(await create(visit, records, together, token ?? randomUUID())));
  }

  const readBack = await records.get(written.map(({ id }) => id));
  const verdicts = changes.flatMap((change) => {
    const id = written.find(({ cells }) => cells[KEY] === change.key)?.id;
    const record = readBack.find((each) => each.id === id);
    return record ? [verdict(change, record)] : [];
  });
  await save(verdicts);
  return changes.length - updates.length - missing.length + verdicts.filter(({ digest }) => digest).length;
}

/** By id, and else by key: a create may have lost its reply, or the database may be older than the Base. */
async function look(records: Records, changes: Change[]): Promise<{ change: Change; record?: BaseRecord }[]> {
  const byId = await records.get(changes.flatMap(({ recordId }) => recordId ?? []));
  const own = ({ recordId }: Change): BaseRecord | undefined => byId.find(({ id }) => id === recordId);
  const byKey = await records.find(changes.filter((change) => !own(change)).map(({ key }) => key));
  return changes.map((change) => ({
    change,
    record: own(change) ?? byKey.find(({ cells }) => cells[KEY] === change.key),
  }));
}

/** The token is stored first, and repeated with the same rows, in case an earlier create lands after our look. */
async function create(visit: Visit, records: Records, changes: Change[], token: string): Promise<BaseRecord[]> {
  const note = (rowOf: (change: Change) => KnownRow): Promise<void> =>
    saveRows(visit.app.db, visit.place, changes.map(rowOf));
  await visit.renew();
  await note((change) => unconfirmed({ ...change, token }, null));
  const rows = changes.map(({ cells }) => cells);
  const created = await records.create(rows, token).catch(async (error) => {
    const wasRefused = error instanceof ChatError && error.status === 400;
    if (wasRefused) await note((change) => unconfirmed({ ...change, token: null }, null));
    throw error;
  });
  const idOf = ({ key }: Change): string | null => created.find(({ cells }) => cells[KEY] === key)?.id ?? null;
  await note((change) => unconfirmed({ ...change, token: null }, idOf(change)));
  return created;
}

function unconfirmed({ key, token }: Change, recordId: string | null): KnownRow {
  return { key, record_id: recordId, create_token: recordId ? null : token, digest: null, version: null };
}

function verdict(change: Change, { id, cells }: BaseRecord): KnownRow {
  const row = unconfirmed(change, id);
  return holds(cells, change.cells) ? { ...row, digest: digest(change.cells), version: change.version } : row;
}
