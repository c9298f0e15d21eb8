/** A character, a range or a wildcard, and the `?` or `+` after it. */
const PIECE = /(\\.|\*\*\/|\*+|\[[\w-]+\]|.)([?+]*)/gs;

export const MAX_FILTER_LENGTH = 255;

/** From the places in `name` that a match has reached, to those that it reaches with one more piece. */
type Piece = (reached: boolean[], name: string) => boolean[];

function characters(takes: (character: string) => boolean, optional: boolean, repeats: boolean): Piece {
  return (reached, name) => {
    let taken = false;
    return reached.map((here, at) => {
      taken = at > 0 && (reached[at - 1] || (repeats && taken)) && takes(name.charAt(at - 1));
      return taken || (optional && here);
    });
  };
}

const anyFolders: Piece = (reached, name) => {
  const first = reached.indexOf(true);
  return reached.map((here, at) => here || (first >= 0 && at > first && name[at - 1] === "/"));
};

/** GitHub's filter patterns are not globs: `?` and `+` repeat the character before them, and `**` works anywhere. */
function compile(pattern: string): Piece[] {
  if (pattern.length > MAX_FILTER_LENGTH) throw new RangeError("The pattern is too long");
  return Array.from(pattern.replace(/^!/, "").matchAll(PIECE), ([, token = "", times = ""]) => {
    const isRun = token.startsWith("*");
    if (token === "?" || token === "+" || times.length > 1 || (isRun && times === "+"))
      throw new SyntaxError("There is nothing to repeat");
    if (token === "**/") return anyFolders;
    if (isRun) return characters((character) => token !== "*" || character !== "/", true, true);
    const range = /^\[.+\]$/.test(token) ? new RegExp(token) : undefined;
    return characters(
      (character) => range?.test(character) ?? character === token.at(-1),
      times === "?",
      times === "+",
    );
  });
}

/** Not by a regular expression, in which each wildcard would multiply the time of a miss. */
function matches(pattern: string, name: string): boolean {
  const start = Array.from({ length: name.length + 1 }, (_, at) => at === 0);
  return compile(pattern).reduce((reached, piece) => piece(reached, name), start)[name.length] === true;
}

/** Whether a list of GitHub Actions filter patterns takes in `name`: the last that matches decides. Throws if invalid. */
export function filterIncludes(patterns: string[], name: string): boolean {
  const decisive = patterns.findLast((pattern) => matches(pattern, name));
  return decisive !== undefined && !decisive.startsWith("!");
}

export function isValidFilter(pattern: string): boolean {
  try {
    compile(pattern);
    return true;
  } catch {
    return false;
  }
}
