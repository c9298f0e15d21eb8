import type { GapNode, Graph, GraphEdge, GraphNode, SubjectNode } from "../../protocol/graph.ts";

/** One goal's issue or adopted pull request, and all that is next to it. */
export interface GoalLinks {
  node: SubjectNode;
  pullRequest: SubjectNode | null;
  sequel: SubjectNode | null;
  dependencies: { node: SubjectNode; pending: boolean }[];
  defects: SubjectNode[];
  gaps: GapNode[];
}

/** With twice as many edges, this is within the 500 that Mermaid draws by default. */
export const MAX_NODES = 200;
const EDGES_PER_NODE = 2;

export function edgeKey({ from, kind, to }: GraphEdge): string {
  return `${from} ${kind} ${to}`;
}

/** Takes the goals in their order until the graph is full. */
export function assemble(goals: GoalLinks[], maxNodes: number): Graph {
  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();
  const graph = (cut: boolean): Graph => ({ nodes: [...nodes.values()], edges: [...edges.values()], cut });
  for (const { node, edge } of goals.flatMap(partsOf)) {
    const newEdge = edge && edge.from !== edge.to && !edges.has(edgeKey(edge)) ? edge : undefined;
    if (!nodes.has(node.id) && nodes.size === maxNodes) return graph(true);
    if (newEdge && edges.size === EDGES_PER_NODE * maxNodes) return graph(true);
    nodes.set(node.id, node);
    if (newEdge) edges.set(edgeKey(newEdge), newEdge);
  }
  return graph(false);
}

type Part = { node: GraphNode; edge?: GraphEdge };

function partsOf({ node: own, pullRequest, sequel, dependencies, defects, gaps }: GoalLinks): Part[] {
  const ledTo = (node: GraphNode, kind: GraphEdge["kind"], pending = false): Part => ({
    node,
    edge: { from: own.id, to: node.id, kind, pending },
  });
  return [
    { node: own },
    ...(pullRequest ? [ledTo(pullRequest, "fixed_by", pullRequest.state !== "merged")] : []),
    ...dependencies.map(
      ({ node, pending }): Part => ({ node, edge: { from: node.id, to: own.id, kind: "dependency", pending } }),
    ),
    ...defects.map((node) => ledTo(node, "defect")),
    ...gaps.map((node) => ledTo(node, "gap")),
    ...(sequel ? [ledTo(sequel, "sequel")] : []),
  ];
}
