import type { Spend } from "./budget.ts";

const ANY_RUN = -1;
const ANY_CHARACTER = -2;

/** A plain name, a name with wildcards as code points, or any run of names. */
type Part = string | number[] | typeof ANY_RUN;

export interface OwnerPattern {
  parts: Part[];
  /** Text that every matching path contains. */
  needle: string;
}

const WILDCARDS: Record<string, number> = { "*": ANY_RUN, "?": ANY_CHARACTER };
const codePointOf = (character: string): number => character.codePointAt(0) ?? 0;

/** Compiles a CODEOWNERS pattern, or gives nothing for one that GitHub does not support. */
export function compilePattern(pattern: string): OwnerPattern | undefined {
  if (/^(!|\\#|\/$)|\*\*\*/.test(pattern)) return undefined;
  const stem = pattern.replace(/\/$/, "");
  const names = stem.includes("/") ? stem.replace(/^\//, "").split("/") : ["**", stem];
  const namesContents = stem !== pattern || names.at(-1) === "**";
  if (namesContents) names.push("*", "**");
  // Unlike in an ignore file, `docs/*` stops at the folder's own files.
  else if (names.at(-1) !== "*") names.push("**");

  const needle = pattern.split(/[*?/\\]/).reduce((longest, run) => (run.length > longest.length ? run : longest));
  return { parts: names.map(compileName), needle };
}

function compileName(name: string): Part {
  if (name === "**") return ANY_RUN;
  if (!/[*?\\]/.test(name)) return name;
  return (name.match(/\\?./gsu) ?? []).map((token) => WILDCARDS[token] ?? codePointOf(token.replace(/^\\(?=.)/s, "")));
}

/** Tests patterns against one path. */
export function pathTester(path: string, spend: Spend): (pattern: OwnerPattern) => boolean {
  const names = path.split("/").map((text) => ({ text, characters: Array.from(text, codePointOf) }));
  const fitsCharacter = (wanted: number, character: number): boolean =>
    wanted === ANY_CHARACTER || wanted === character;
  const fitsName = (part: Part, { text, characters }: (typeof names)[number]): boolean =>
    Array.isArray(part) ? matches(part, characters, fitsCharacter, spend) : part === text;
  return ({ parts, needle }) => {
    spend(1 + (path.length >> 4));
    return path.includes(needle) && matches(parts, names, fitsName, spend);
  };
}

/** Only the latest run is ever lengthened, so the cost is at most the product of the two lengths. */
function matches<Wanted, Item>(
  pattern: Wanted[],
  items: Item[],
  fits: (wanted: Wanted, item: Item) => boolean,
  spend: Spend,
): boolean {
  let [at, item, afterRun, runEnd] = [0, 0, -1, 0];
  while (item < items.length || pattern[at] === ANY_RUN) {
    spend(1);
    if (pattern[at] === ANY_RUN) {
      afterRun = ++at;
      runEnd = item;
    } else if (at < pattern.length && fits(pattern[at] as Wanted, items[item] as Item)) {
      at++;
      item++;
    } else if (afterRun >= 0) {
      at = afterRun;
      item = ++runEnd;
    } else {
      return false;
    }
  }
  return at === pattern.length;
}
