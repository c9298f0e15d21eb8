import { unauthorisedWrites } from "./authority.ts";
import { doubleCharges } from "./charges.ts";
import { lostCommands } from "./commands.ts";
import { duplicateWrites } from "./duplicates.ts";
import { strandedGoals } from "./endings.ts";
import type { Evidence } from "./evidence.ts";

const INVARIANTS = {
  "no acknowledged command lost": lostCommands,
  "no duplicate write": duplicateWrites,
  "no write without authority": unauthorisedWrites,
  "no turn charged twice": doubleCharges,
  "no goal stranded": strandedGoals,
  "no process ends by itself": ({ crashes }: Evidence) => crashes,
};

export interface Violation {
  invariant: keyof typeof INVARIANTS;
  detail: string;
}

export function check(evidence: Evidence): Violation[] {
  return Object.entries(INVARIANTS).flatMap(([invariant, breaches]) =>
    [...breaches(evidence)].map((detail) => ({ invariant: invariant as Violation["invariant"], detail })),
  );
}
