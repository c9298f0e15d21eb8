import type { Graph, GraphNode } from "../../../src/protocol/graph.ts";

export const issue = (number: number): GraphNode => ({
  id: String(number),
  kind: "issue",
  repository: "acme/app",
  number,
  stage: null,
  state: "open",
});

export const gap = (name: string, id = "gap"): GraphNode => ({
  id,
  kind: "gap",
  repository: "acme/app",
  name,
  detail: name,
  state: "reported",
});

export function graphOf(size: number, pairs: number[][]): Graph {
  return {
    nodes: Array.from({ length: size }, (_, number) => issue(number)),
    edges: pairs.map(([from, to]) => ({ from: String(from), to: String(to), kind: "dependency", pending: false })),
    cut: false,
  };
}
