/** A stretch of a file before and after the patch. Each side begins with the heading that git gave the hunk. */
export interface Hunk {
  before: string[];
  after: string[];
}

/** Lines that were replaced together, with no unchanged line between them. */
export interface Edit {
  removed: string[];
  added: string[];
}

function linesWith(signs: string, text: string): string[] {
  return text
    .split(/\r?\n/)
    .filter((line) => line !== "" && signs.includes(line.charAt(0)))
    .map((line) => line.slice(1));
}

export function hunksOf(diff: string): Hunk[] {
  // What follows the second `@@` is a space and the heading, which so reads as a line of context.
  return diff
    .split(/(?:^|\r?\n)@@ [^@]*@@/)
    .slice(1)
    .map((text) => ({ before: linesWith(" -", text), after: linesWith(" +", text) }));
}

export function editsOf(diff: string): Edit[] {
  return diff
    .split(/\r?\n[ @][^\n]*/)
    .filter((text) => text !== "")
    .map((text) => ({ removed: linesWith("-", text), added: linesWith("+", text) }));
}
