import type { Measure, Unit } from "../../protocol/metrics.ts";
import type { Figure, Tally } from "./tally.ts";

/** How a metric follows from a tally. */
export interface Derivation {
  unit: Unit;
  measure(tally: Tally): Measure;
}

/** The figures of which one must be above zero for there to be anything to say, and the reason if none is. */
export type Evidence = [figures: Figure[], lack: string];

function sum(tally: Tally, figures: Figure[]): number {
  return figures.reduce((total, figure) => total + (tally[figure] ?? 0), 0);
}

/** Without `evidence`, every occurrence leaves a row, so none found is a true zero. */
export function count(figure: Figure, evidence?: Evidence): Derivation {
  return {
    unit: "count",
    measure: (tally) =>
      evidence && sum(tally, evidence[0]) === 0 ? { notAvailable: evidence[1] } : { value: tally[figure] ?? 0 },
  };
}

export function ratio(unit: Unit, figure: Figure, [whole, lack]: Evidence): Derivation {
  return {
    unit,
    measure: (tally) =>
      sum(tally, whole) === 0 ? { notAvailable: lack } : { value: (tally[figure] ?? 0) / sum(tally, whole) },
  };
}

export function ifRecorded(unit: Unit, figure: Figure, lack: string): Derivation {
  return { unit, measure: ({ [figure]: value }) => (value === undefined ? { notAvailable: lack } : { value }) };
}
