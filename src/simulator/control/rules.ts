import { z } from "zod";

export const Count = z.union([z.int().positive(), z.literal("always")]).default(1);

/** Faults that each apply a number of times. The oldest that matches is used. */
export class Rules<Rule extends { count: number | "always" }> {
  #rules: (Rule & { struck: number })[] = [];

  add(rule: Rule): void {
    this.#rules.push({ ...rule, struck: 0 });
  }

  /** How often each has applied, oldest first. */
  strikes(): number[] {
    return this.#rules.map(({ struck }) => struck);
  }

  clear(): void {
    this.#rules = [];
  }

  protected take(matches: (rule: Rule) => boolean): Rule | undefined {
    const rule = this.#rules.find((candidate) => candidate.struck !== candidate.count && matches(candidate));
    if (rule) rule.struck++;
    return rule;
  }
}

/** A criterion that was left out matches everything. */
export function agrees(wanted: string | undefined, actual: string | null): boolean {
  return wanted === undefined || wanted === actual;
}
