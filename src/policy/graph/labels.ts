import type { GraphEdge, GraphNode } from "../../protocol/graph.ts";

/** A gap's name is an agent's text. */
export function nodeName(node: GraphNode): string {
  return node.kind === "gap" ? node.name : `${node.repository}#${node.number}`;
}

/** Where it stands: a goal's stage, or else its own state. */
export function nodeStatus(node: GraphNode): string {
  return ((node.kind !== "gap" && node.stage) || node.state || "open").replaceAll("_", " ");
}

export function nodeKind({ kind }: GraphNode): string {
  return { issue: "issue", pull_request: "pull request", gap: "capability gap" }[kind];
}

/** Reads from the edge's start to its end. A pull request has fixed nothing until it is merged. */
export function edgeLabel({ kind, pending }: GraphEdge): string {
  return {
    fixed_by: pending ? "proposed fix" : "fixed by",
    dependency: pending ? "blocks" : "no longer blocks",
    defect: "found",
    gap: "lacked",
    sequel: "followed by",
  }[kind];
}
