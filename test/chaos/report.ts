import type { Violation } from "./checker/check.ts";
import type { Plan } from "./run.ts";

type Counts = Record<string, number>;

/** `goals` and `faults` are those that really ran and struck. */
export interface Report extends Plan {
  seconds: number;
  commands: number;
  goalsByScript: Counts;
  faultsByKind: Counts;
  turnsByState: Counts;
  gatesFromFaults: number;
  cpuSeconds: Counts;
  loggedErrors: Counts;
  violations: Violation[];
}

export function tally(names: string[]): Counts {
  const counts: Counts = {};
  for (const name of names.toSorted()) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

export function passed({ sabotage, violations }: Pick<Report, "sabotage" | "violations">): boolean {
  return sabotage ? violations.some(({ invariant }) => invariant === "no duplicate write") : violations.length === 0;
}

export function describe(report: Report): string {
  const list = (counts: Counts) =>
    Object.entries(counts)
      .map(([name, count]) => `${name} ${count}`)
      .join(", ") || "none";
  const { deployment, sabotage, seed, goals, commands, faults, seconds, violations } = report;
  return [
    `${passed(report) ? "PASSED" : "FAILED"}: ${deployment}${sabotage ? " with a guard removed" : ""}, seed ${seed}`,
    `  ${goals} goals, ${commands} commands, ${faults} faults, ${violations.length} violations, in ${seconds} s`,
    `  Goals: ${list(report.goalsByScript)}`,
    `  Faults: ${list(report.faultsByKind)}`,
    `  Turns: ${list(report.turnsByState)}`,
    `  Gates that faults opened: ${report.gatesFromFaults}`,
    `  CPU-seconds: ${list(report.cpuSeconds)}`,
    `  Errors that the App logged: ${list(report.loggedErrors)}`,
    ...violations.map(({ invariant, detail }) => `  Violated "${invariant}": ${detail}`),
  ].join("\n");
}
