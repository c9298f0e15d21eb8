export type Cell = string | number | null;

/** Spreadsheets skip leading blanks, and some take the full-width signs too. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

/** RFC 4180, with a header. Text that a spreadsheet would run gets a leading apostrophe; numbers stay numbers. */
export function toCsv<Column extends string>(columns: readonly Column[], rows: Record<Column, Cell>[]): string {
  return [columns, ...rows.map((row) => columns.map((column) => row[column]))]
    .map((cells) => `${cells.map(field).join(",")}\r\n`)
    .join("");
}

function field(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
