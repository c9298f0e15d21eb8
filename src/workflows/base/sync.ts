import type { Base, Records } from "../../chat/base.ts";
import { BATCH_SIZE } from "../../chat/base.ts";
import { ChatError } from "../../chat/errors.ts";
import { type KnownRow, knownRows, replaceTable, saveRows, tableIdOf } from "../../kernel/base-rows.ts";
import { markOf, setMark } from "../../kernel/marks.ts";
import { inBatches } from "../../platform/batches.ts";
import { later, SECOND } from "../../platform/clock.ts";
import { digest } from "../../platform/digest.ts";
import type { BaseSync } from "../../protocol/base.ts";
import type { App } from "../app.ts";
import { keptKeys, type WantedRow } from "./sheets.ts";
import { type Visit, visitTables } from "./visit.ts";
import { type Change, writeBatch } from "./write.ts";

/** Then it hands back, so that neither a request nor a shutdown waits for a long first sync. */
const SLICE_MS = 5 * SECOND;

interface Progress {
  deadline: Date;
  written: number;
  stale: number;
  /** Whether any row came up to date, and whether any was left for lack of time. */
  moved: boolean;
  unfinished: boolean;
}

/** Writes the rows that have changed. With none it makes no call to Lark, unless it was `requested` by the operator. */
export async function syncBase(app: App, base: Base, { requested }: { requested: boolean }): Promise<BaseSync> {
  const progress = { deadline: later(app.clock(), SLICE_MS), written: 0, stale: 0, moved: false, unfinished: false };
  const { problems, againInSeconds } = await visitTables(app, base, async (visit) => {
    const { name, restMs } = visit.sheet;
    const mark = `base:${base.id}:${name}`;
    const restsUntil = await markOf(app.db, mark);
    if (progress.unfinished || (!requested && restsUntil && restsUntil > app.clock())) return;
    await syncTable(visit, progress, requested ? (await setUp(visit)).records : undefined);
    if (restMs && !progress.unfinished) await setMark(app.db, mark, later(app.clock(), restMs));
  });
  const { written, stale, unfinished } = progress;
  return { written, stale, problems, againInSeconds: againInSeconds ?? (unfinished ? 0 : null) };
}

async function syncTable(visit: Visit, progress: Progress, ready: Records | undefined): Promise<void> {
  const { app, sheet, place } = visit;
  const [known, wanted] = [await knownRows(app.db, place), await sheet.rows()];
  const due = wanted.filter(({ key, version }) => known.get(key)?.version !== version);
  const isThere = ({ key }: WantedRow): number => Number(Boolean(known.get(key)?.record_id));
  let records = ready;
  let unconfirmed = 0;

  // Updates go first, so that a table that is full still gets them.
  for (const batch of inBatches(
    due.sort((a, b) => isThere(b) - isThere(a)),
    BATCH_SIZE,
  )) {
    progress.unfinished ||= progress.moved && app.clock() > progress.deadline;
    if (progress.unfinished) break;
    const changes = await changesIn(visit, batch, known);
    progress.moved ||= changes.length < batch.length;
    if (changes.length === 0) continue;
    if (!records) {
      const table = await setUp(visit);
      if (table.isNew && known.size > 0) return syncTable(visit, progress, table.records);
      records = table.records;
    }
    const confirmed = await writeBatch(visit, records, changes);
    progress.written += confirmed;
    progress.moved ||= confirmed > 0;
    unconfirmed += changes.length - confirmed;
  }

  const isKept = keptKeys(sheet, wanted);
  progress.stale += [...known.keys()].filter((key) => !isKept(key)).length;
  if (unconfirmed > 0) throw new ChatError(502, `${unconfirmed} of its rows did not read back as they were written`);
}

/** A row whose source has changed, but none of its cells, is only noted as up to date. */
async function changesIn({ app, place }: Visit, batch: WantedRow[], known: Map<string, KnownRow>): Promise<Change[]> {
  const changes: Change[] = [];
  const unchanged: KnownRow[] = [];
  for (const { key, version, derive } of batch) {
    const [cells, row] = [await derive(), known.get(key)];
    if (row?.digest === digest(cells)) unchanged.push({ ...row, version });
    else changes.push({ key, version, cells, recordId: row?.record_id ?? null, token: row?.create_token ?? null });
  }
  await saveRows(app.db, place, unchanged);
  return changes;
}

/** Finds or creates the table and its columns. It can stop anywhere and be run again. */
async function setUp({ app, base, sheet, place, renew }: Visit): Promise<{ records: Records; isNew: boolean }> {
  const knownId = await tableIdOf(app.db, place);
  const foundId = await base.findTable(sheet.name, knownId);
  await renew();
  const id = foundId ?? (await base.createTable(sheet.name, sheet.columns));
  if (id !== knownId) await replaceTable(app.db, place, id);
  if (foundId) await base.completeColumns(id, sheet.columns);
  return { records: base.records(id, sheet.columns), isNew: id !== knownId };
}
