import { z } from "zod";
import { findRepositoryByName } from "../kernel/repositories.ts";
import { RepositoryName } from "../protocol/fields.ts";
import { Graph } from "../protocol/graph.ts";
import type { App } from "../workflows/app.ts";
import { progressGraph } from "../workflows/graph.ts";
import { errors, failure, json, valid } from "./http.ts";
import type { OperatorRoute } from "./operator-route.ts";

const GraphQuery = z.object({ repository: RepositoryName.optional().describe("owner/name. By default, all.") });

export function boardsRoutes(operatorRoute: OperatorRoute, app: App): void {
  operatorRoute(
    {
      method: "get",
      path: "/graph",
      summary: "The progress graph: issues, pull requests, dependencies and capability gaps",
      request: { query: GraphQuery },
      responses: { 200: json("The graph.", Graph), ...errors({ 404: "There is no such repository." }) },
    },
    async (context) => {
      const { repository: name } = valid(GraphQuery, context.req.query());
      const repository = name === undefined ? undefined : await findRepositoryByName(app.db, name);
      if (name && !repository) throw failure(404, "unknown_repository", `Fixloop knows no repository ${name}.`);
      return progressGraph(app, { repositoryIds: repository ? [repository.id] : "all", visible: "all" });
    },
  );
}
