import { shuffled } from "../../src/simulator/control/random.ts";

/** Deals one of each card first, so that a short run sees them all, and then for ever by their weights. */
export function* deal<Card extends { weight: number }>(cards: Card[], seed: number): Generator<Card, never> {
  yield* shuffled(cards, seed);
  const deck = cards.flatMap((card) => Array.from({ length: card.weight }, () => card));
  for (let round = 1; ; round++) yield* shuffled(deck, seed * 10_000 + round);
}
