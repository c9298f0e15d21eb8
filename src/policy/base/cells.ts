import { withoutInvisible } from "../text/invisible.ts";
import { shorten } from "../text/shorten.ts";

/** A `choice` makes each new value an option, so it takes only our own words. A `time` is in milliseconds. */
export type ColumnType = "text" | "number" | "choice" | "time";
export type Columns = Record<string, ColumnType>;

export type Cell = string | number | null;
export type Cells = Record<string, Cell>;

/** Every table has these two. The first is what people see of a row, and the second is how we find it. */
export const NAME = "Name";
export const KEY = "Key";

export interface Table<Source> {
  name: string;
  columns: Columns;
  cellsOf(source: Source, key: string): Cells;
}

type Column<Source> =
  ["text" | "choice", (source: Source) => string | null] | ["number" | "time", (source: Source) => number | null];

const LONGEST_TEXT = 2000;
const DECIMALS = 4;

export function table<Source>(
  name: string,
  nameOf: (source: Source) => string,
  others: Record<string, Column<Source>>,
): Table<Source> {
  const columns = Object.entries<Column<Source>>({ [NAME]: ["text", nameOf], ...others });
  return {
    name,
    columns: { ...Object.fromEntries(columns.map(([title, [type]]) => [title, type])), [KEY]: "text" },
    cellsOf: (source, key) => ({
      ...Object.fromEntries(columns.map(([title, [, cellOf]]) => [title, plain(cellOf(source))])),
      [KEY]: key,
    }),
  };
}

/** Only in our own columns: people may add theirs. */
export function holds(found: Cells | undefined, wanted: Cells): boolean {
  return found !== undefined && Object.entries(wanted).every(([title, cell]) => (found[title] ?? null) === cell);
}

/** Leaves a Base nothing to tidy, so that a cell reads back as it was written. */
function plain(cell: Cell): Cell {
  if (typeof cell === "number") return Number(cell.toFixed(DECIMALS)) || 0;
  return (
    shorten(
      withoutInvisible(cell ?? "")
        .replace(/\r\n?/g, "\n")
        .trim(),
      LONGEST_TEXT,
    ) || null
  );
}
