import { OpenAPIHono } from "@hono/zod-openapi";
import { Hono } from "hono";
import { sql } from "kysely";
import type { App } from "../workflows/app.ts";
import type { TaskBell } from "../workflows/turns/bell.ts";
import { agentRoutes } from "./agent.ts";
import { asFailure } from "./as-failure.ts";
import { boardsRoutes } from "./boards.ts";
import { chatRoutes } from "./chat.ts";
import { doctorRoutes } from "./doctor.ts";
import { failure } from "./http.ts";
import { memoryRoutes } from "./memory.ts";
import { metricsRoutes } from "./metrics.ts";
import { monitoringRoutes } from "./monitoring.ts";
import { operatorRoutes } from "./operator.ts";
import { operatorRouter } from "./operator-route.ts";
import { steeringRoutes } from "./steering.ts";
import { upkeepRoutes } from "./upkeep.ts";

/** Every route but the webhook's. */
export function createApi(app: App, bell: TaskBell, adminToken: string): Hono {
  const v1 = new OpenAPIHono().basePath("/api/v1");
  agentRoutes(v1, app, bell);
  const operatorRoute = operatorRouter(v1, adminToken);
  const groups = [
    operatorRoutes,
    steeringRoutes,
    doctorRoutes,
    metricsRoutes,
    boardsRoutes,
    memoryRoutes,
    upkeepRoutes,
  ];
  for (const routes of groups) routes(operatorRoute, app);
  v1.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  v1.doc31("/openapi.json", {
    openapi: "3.1.0",
    info: { title: "Fixloop", version: "1" },
  });

  return new Hono()
    .route("/", v1)
    .route("/api/chat", chatRoutes(app))
    .route("/", monitoringRoutes(app, adminToken))
    .all("/mcp", async (context) => (await import("./mcp.ts")).serveMcp(context, app, bell))
    .get("/healthz", (context) => context.json({ ok: true }))
    .get("/readyz", async (context) => {
      const [database, queues] = await Promise.allSettled([sql`select 1`.execute(app.db), app.queues.ping()]);
      const parts = { database: database.status === "fulfilled", queues: queues.status === "fulfilled" };
      const ok = parts.database && parts.queues;
      return context.json({ ok, ...parts }, ok ? 200 : 503);
    })
    .notFound(() => failure(404, "unknown_route", "There is no such route. See /api/v1/openapi.json.").getResponse())
    .onError((err, context) => asFailure(err, app.log, context.req.routePath).getResponse());
}
