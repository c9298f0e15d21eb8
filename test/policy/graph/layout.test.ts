import fc from "fast-check";
import { expect, test } from "vitest";
import { type Drawing, layOut } from "../../../src/policy/graph/layout.ts";
import { graphOf } from "./graphs.ts";

const pairs = fc.array(fc.tuple(fc.nat(11), fc.nat(11)), { maxLength: 24 });

function crossings({ edges }: Drawing) {
  const steps = edges.flatMap(({ points }) => points.slice(1).map((to, index) => ({ from: points[index] ?? to, to })));
  const crossing = (a: (typeof steps)[0]) =>
    steps.filter((b) => a.from.x === b.from.x && a.from.y < b.from.y && a.to.y > b.to.y);
  return steps.flatMap(crossing).length;
}

test("in any graph, cycles included, every node has a cell of its own and no edge passes through one", () => {
  const property = fc.property(pairs, (edges) => {
    const drawings = layOut(graphOf(12, edges));
    expect(drawings.flatMap(({ nodes }) => nodes)).toHaveLength(12);
    expect(drawings.flatMap(({ edges }) => edges)).toHaveLength(edges.length);
    for (const { nodes, edges, width, height } of drawings) {
      const cells = [...nodes, ...edges.flatMap(({ points }) => points.slice(1, -1))];
      expect(new Set(cells.map(({ x, y }) => `${x},${y}`)).size).toBe(cells.length);
      expect(cells.every(({ x, y }) => x >= 0 && x < width && y >= 0 && y < height)).toBe(true);
      for (const { from, to, points } of edges) {
        expect(nodes.find(({ id }) => id === from)).toMatchObject(points[0] ?? []);
        expect(nodes.find(({ id }) => id === to)).toMatchObject(points.at(-1) ?? []);
      }
    }
  });
  fc.assert(property, { seed: 1 });
});

test("without a cycle every edge points right, one column at a time", () => {
  const property = fc.property(pairs, (edges) => {
    const acyclic = edges.filter(([from, to]) => from > to);
    for (const { points } of layOut(graphOf(12, acyclic)).flatMap(({ edges }) => edges)) {
      expect(new Set(points.map(({ x }, index) => x - index)).size).toBe(1);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("a tree has no crossing", () => {
  const property = fc.property(fc.array(fc.nat(), { maxLength: 30 }), (parents) => {
    const edges = parents.map((parent, index) => [parent % (index + 1), index + 1]);
    expect(layOut(graphOf(parents.length + 1, edges)).map(crossings)).toEqual([0]);
  });
  fc.assert(property, { seed: 1 });
});

test("parts keep the graph's order, and a dependency sits next to what waits for it", () => {
  const edges = "12 23 43".split(" ").map((pair) => [...pair].map(Number));
  const places = layOut(graphOf(5, edges)).map(({ nodes }) => nodes.map(({ id, x, y }) => `${id}@${x},${y}`));
  expect(places).toEqual([["0@0,0"], ["1@0,0", "2@1,0", "3@2,0", "4@1,1"]]);
});
