import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_NODES } from "../../../src/policy/graph/assemble.ts";
import { toMermaid } from "../../../src/policy/graph/mermaid.ts";
import { gap, graphOf } from "./graphs.ts";

const sourceOf = (name: string) => toMermaid({ nodes: [gap(name)], edges: [], cut: false });
const LINE = /^flowchart LR\n {2}n0\{\{"capability gap ((?:[\p{L}\p{N} /-]|#\d+;)*)<br>reported"\}\}$/u;
const shown = (name: string) =>
  LINE.exec(sourceOf(name))?.[1]?.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code));

test.each([
  '"]; click n0 "x"',
  "%%{init: {'theme':'dark'}}%%",
  "<img src=x onerror=f()>",
  "`**bold**` _x_",
  "#quot; &amp; #35;",
  "style a fill:#f00;",
  "数据库 访问",
])("%s stays text", (name) => expect(shown(name)).toBe(name));

test.each([
  ["direction TB", "direction#32;TB"],
  ["$$x", "#36;#8203;#36;x"],
  ["a\\nb", "a#92;#8203;nb"],
  ["fa:fa-user", "fa#58;#8203;fa-user"],
  ["\uFB02°lt¶ß", "\uFB02#8203;#176;lt#182;#8203;ß"],
  ["a\r\nend", "a end"],
])("%j, which Mermaid reads even inside quotes, is broken up", (name, source) => {
  expect(sourceOf(name)).toContain(source);
});

test("any name gives one line of letters, digits and entities", () => {
  const property = fc.property(fc.string({ unit: "binary", maxLength: 100, size: "max" }), (name) => {
    expect(sourceOf(name)).toMatch(LINE);
  });
  fc.assert(property, { seed: 1 });
});

test("the fullest graph is within Mermaid's default limits, and says that it is cut", () => {
  const edges = Array.from({ length: 2 * MAX_NODES }, () => [MAX_NODES - 1, MAX_NODES - 2]);
  const graph = graphOf(MAX_NODES, edges);
  const source = toMermaid({ ...graph, nodes: graph.nodes.map(({ id }) => gap("<".repeat(100), id)), cut: true });
  expect(source.length).toBeLessThan(50_000);
  expect(source).toContain("Cut at 200 nodes");
});
