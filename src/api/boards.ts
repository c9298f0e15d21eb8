import { z } from "zod";
import type { Base } from "../chat/base.ts";
import { findRepositoryByName } from "../kernel/repositories.ts";
import { BaseOrphans, BaseSync } from "../protocol/base.ts";
import { RepositoryName } from "../protocol/fields.ts";
import { Graph } from "../protocol/graph.ts";
import type { App } from "../workflows/app.ts";
import { reviewOrphans } from "../workflows/base/orphans.ts";
import { syncBase } from "../workflows/base/sync.ts";
import { progressGraph } from "../workflows/graph.ts";
import { errors, failure, json, valid } from "./http.ts";
import type { OperatorRoute } from "./operator-route.ts";

const GraphQuery = z.object({ repository: RepositoryName.optional().describe("owner/name. By default, all.") });

const NO_BASE = errors({ 404: "No Base is configured." });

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
  operatorRoute(
    {
      method: "post",
      path: "/base/sync",
      summary: "Set up the Lark Base, and write what has changed, for about five seconds",
      responses: { 200: json("What was done, and when to call again.", BaseSync), ...NO_BASE },
    },
    () => syncBase(app, baseOf(app), { requested: true }),
  );
  for (const [method, verb] of [
    ["get", "List"],
    ["delete", "Remove"],
  ] as const) {
    operatorRoute(
      {
        method,
        path: "/base/orphans",
        summary: `${verb} the rows that Fixloop wrote to the Lark Base and no longer keeps up`,
        responses: { 200: json("The rows.", BaseOrphans), ...NO_BASE },
      },
      () => reviewOrphans(app, baseOf(app), { remove: method === "delete" }),
    );
  }
}

function baseOf({ chat }: App): Base {
  if (chat.base) return chat.base;
  throw failure(404, "no_base", "No Lark Base is configured. Set lark.base in the file that FIXLOOP_CHAT_FILE names.");
}
