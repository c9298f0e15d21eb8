import { type GraphScope, goalsWithLinks } from "../kernel/graph.ts";
import type { Store } from "../kernel/transaction.ts";
import { assemble, MAX_NODES } from "../policy/graph/assemble.ts";
import type { Graph } from "../protocol/graph.ts";

/** What lies in a repository that is not visible leaves no trace, not even in whether the graph is cut. */
export async function progressGraph(store: Pick<Store, "db">, scope: GraphScope, maxNodes = MAX_NODES): Promise<Graph> {
  const goals = await goalsWithLinks(store.db, scope, maxNodes + 1);
  const graph = assemble(goals.slice(0, maxNodes), maxNodes);
  return { ...graph, cut: graph.cut || goals.length > maxNodes };
}
