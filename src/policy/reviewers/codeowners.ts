import { MatchingTooCostly, matchingBudget } from "./budget.ts";
import { compilePattern, type OwnerPattern, pathTester } from "./owner-pattern.ts";
import { remember } from "./remember.ts";

/** GitHub reads the first of these that exists. */
export const CODEOWNERS_PATHS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
/** GitHub ignores a file that is not smaller than this. */
export const CODEOWNERS_SIZE_LIMIT = 3 * 1024 * 1024;
/** A rule of two bytes costs hundreds once it is compiled. */
export const MAX_OWNER_RULES = 200_000;

/** Each owner of each file is listed and ranked, which costs far more than a step of matching. */
const STEPS_PER_OWNER = 100;
const OWNER = /^(@[\w-]+(\/[\w.-]+)?|[^@]+@[^@.]+\.[^@]+)$/;

export interface OwnerRule {
  line: number;
  /** As written: `@user`, `@org/team` or an email. */
  owners: string[];
  pattern: OwnerPattern;
}

export function parseCodeowners(text: string): { rules: OwnerRule[]; invalidLines: number[] } {
  const rules: OwnerRule[] = [];
  const invalidLines: number[] = [];
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    // Trimming also removes a byte order mark.
    const line = written.trim();
    if (line === "" || line.startsWith("#")) continue;
    if (rules.length === MAX_OWNER_RULES)
      throw new MatchingTooCostly(`CODEOWNERS has more than ${MAX_OWNER_RULES} rules.`);
    const gap = `${line} `.search(/(?<!\\)\s/);
    const pattern = gap > 0 ? compilePattern(line.slice(0, gap)) : undefined;
    const owners: string[] = line.slice(gap).replace(/#.*/s, "").match(/\S+/g) ?? [];
    if (pattern && owners.every((owner) => OWNER.test(owner))) rules.push({ line: index + 1, owners, pattern });
    else invalidLines.push(index + 1);
  }
  return { rules, invalidLines };
}

/** The last rule that matches each file, for the files that have one. */
export function decidingRules(rules: OwnerRule[], files: string[]): Map<string, OwnerRule> {
  const spend = matchingBudget("CODEOWNERS", rules.length, files.length);
  const shelves = shelveByName(rules);
  const deciding = new Map<string, OwnerRule>();
  for (const file of files) {
    const fits = pathTester(file, spend);
    let last: OwnerRule | undefined;
    for (const name of new Set([...file.split("/"), undefined])) {
      const after = last?.line ?? 0;
      const found = shelves.get(name)?.findLast(({ line, pattern }) => line < after || fits(pattern));
      if (found && found.line > after) last = found;
    }
    if (!last) continue;
    spend(last.owners.length * STEPS_PER_OWNER);
    deciding.set(file, last);
  }
  return deciding;
}

/** Files each rule under its rarest plain name, so that a path meets only the rules that could match it. */
function shelveByName(rules: OwnerRule[]): Map<string | undefined, OwnerRule[]> {
  const namesOf = ({ pattern }: OwnerRule): string[] => pattern.parts.filter((part) => typeof part === "string");
  const uses = new Map<string, number>();
  const usesOf = (name: string): number => uses.get(name) ?? 0;
  for (const name of rules.flatMap(namesOf)) uses.set(name, usesOf(name) + 1);

  const shelves = new Map<string | undefined, OwnerRule[]>();
  for (const rule of rules) {
    const names = namesOf(rule);
    const rarest = names[0] && names.reduce((a, b) => (usesOf(b) < usesOf(a) ? b : a));
    remember(shelves, rarest, () => []).push(rule);
  }
  return shelves;
}
