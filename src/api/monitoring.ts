import { Hono, type MiddlewareHandler } from "hono";
import { auth } from "hono/utils/basic-auth";
import { timingSafeEqual } from "hono/utils/buffer";
import type { App } from "../workflows/app.ts";
import { bearerToken } from "./http.ts";

const BOARD_PATH = "/queues";

/** Prometheus's metrics and the queue dashboard. Each loads its library when it is first asked for. */
export function monitoringRoutes(app: App, adminToken: string): Hono {
  const operatorOnly = requireToken(adminToken);
  const metrics = lazily(async () => (await import("./prometheus.ts")).prometheus(app));
  const board = lazily(async () => (await import("./queue-board.ts")).queueBoard(app, BOARD_PATH));
  return new Hono()
    .get("/metrics", operatorOnly, async () => (await metrics())())
    .all(`${BOARD_PATH}/*`, operatorOnly, async ({ req, env }) => (await board()).fetch(req.raw, env));
}

/** A bearer token, or from a browser the password of HTTP Basic under any name. */
function requireToken(adminToken: string): MiddlewareHandler {
  return async (context, next) => {
    const given = bearerToken(context) || (auth(context.req.raw)?.password ?? "");
    if (await timingSafeEqual(given, adminToken)) return next();
    return context.text("This needs the operator's token, as a bearer token or as the password.\n", 401, {
      "www-authenticate": 'Basic realm="Fixloop operator", charset="UTF-8"',
    });
  };
}

function lazily<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () => {
    loading ??= load();
    return loading;
  };
}
