import { randomUUID } from "node:crypto";
import { type Kysely, sql } from "kysely";
import type { Schema } from "../../schema.ts";
import { appliedMigrations, sequencesOf, type Table, tablesOf } from "./catalogue.ts";
import type { Start, TableStart } from "./format.ts";

const PAGE_ROWS = 500;
/** A patch may have megabytes. */
const PAGE_ROWS_WITH_BYTES = 10;

type Cursor = Table & { cursor: string };

/**
 * The whole database at one moment, as lines of a backup. `db` must be a single session. Its cursors are filled when
 * the transaction commits, so however slow the reader is, the embedded database's one connection is soon free again.
 */
export async function* snapshot(db: Kysely<Schema>): AsyncGenerator<string> {
  const { start, cursors } = await db.transaction().setIsolationLevel("repeatable read").execute(openCursors);
  try {
    yield line(start);
    let count = 0;
    for (const { name, columns, cursor } of cursors) {
      yield line({ table: name, columns: columns.map((column) => column.name) } satisfies TableStart);
      const size = columns.some(({ type }) => type === "bytea") ? PAGE_ROWS_WITH_BYTES : PAGE_ROWS;
      const page = sql<{ line: string }>`fetch ${sql.lit(size)} from ${sql.id(cursor)}`;
      for (let { rows } = await page.execute(db); rows.length > 0; { rows } = await page.execute(db)) {
        count += rows.length;
        yield rows.map((row) => `${row.line}\n`).join("");
      }
    }
    yield line({ rows: count });
  } finally {
    for (const { cursor } of cursors) await sql`close ${sql.id(cursor)}`.execute(db);
  }
}

async function openCursors(db: Kysely<Schema>): Promise<{ start: Start; cursors: Cursor[] }> {
  const migrations = await appliedMigrations(db);
  if (migrations.length === 0) throw new Error("The database holds no Fixloop data.");
  // A server's own settings could write times in a way that another reads differently.
  await sql`set local datestyle = iso`.execute(db);
  const cursors = (await tablesOf(db)).map((table) => ({ ...table, cursor: randomUUID() }));
  for (const { name, columns, cursor } of cursors) {
    const values = sql.join(columns.map((column) => sql`${sql.id(column.name)}::text`));
    await sql`declare ${sql.id(cursor)} no scroll cursor with hold for
      select to_json(array[${values}])::text as line from ${sql.id(name)}`.execute(db);
  }
  return { start: { migrations, sequences: await sequencesOf(db) }, cursors };
}

export function line(value: object): string {
  return `${JSON.stringify(value)}\n`;
}
