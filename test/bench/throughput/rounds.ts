import { type Figure, median } from "../figures.ts";

/** Measures every side once a round. Each round starts with another side, so that none always follows the same one. */
export async function interleave<Side extends string>(count: number, sides: Record<Side, () => Promise<number>>) {
  const names = Object.keys(sides) as Side[];
  const rounds: Record<Side, number>[] = [];
  for (let round = 0; round < count; round++) {
    const results = {} as Record<Side, number>;
    const first = round % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) results[name] = await sides[name]();
    rounds.push(results);
  }
  return {
    figure: (name: string, side: Side, unit: string): Figure => ({
      name,
      value: median(rounds.map((results) => results[side])),
      unit,
    }),
    ratio: (name: string, side: Side, over: Side): Figure => ({
      name,
      value: median(rounds.map((results) => results[side] / results[over])),
      unit: "x",
    }),
  };
}

export function mustEqual(what: string, found: unknown, expected: unknown) {
  if (found !== expected) throw new Error(`${what}: expected ${expected}, found ${found}`);
}
