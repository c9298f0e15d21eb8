import type { OpenAPIHono, RouteConfig } from "@hono/zod-openapi";
import type { Context } from "hono";
import { authenticate, type Token } from "../kernel/tokens.ts";
import { digest } from "../platform/digest.ts";
import type { App } from "../workflows/app.ts";
import type { TaskBell } from "../workflows/turns/bell.ts";
import { bearerToken, errors, failure, json, readJson, whenAnswered } from "./http.ts";
import { OPERATIONS, type Operation } from "./operations.ts";
import { Quotas } from "./quotas.ts";
import { route } from "./route.ts";

const quotas = new Quotas();

/** The token that makes this call, which counts against its quota until it is answered. */
export async function caller(app: App, context: Context): Promise<Token> {
  const secret = bearerToken(context);
  const call = await quotas.admit(digest(secret), context.req.routePath, () => authenticate(app.db, secret));
  if (!call)
    throw failure(401, "unauthorized", "The token is unknown or revoked. Make one with `fixloop token create NAME`.");
  whenAnswered(context, call.end);
  context.set("quota", call.quota);
  return call.token;
}

/** What agents call over plain HTTP. */
export function agentRoutes(api: OpenAPIHono, app: App, bell: TaskBell): void {
  for (const operation of OPERATIONS) {
    route(api, describe(operation), async (context) => {
      const token = await caller(app, context);
      const body = operation.body && (await readJson(context));
      const { signal } = context.req.raw;
      const reply = await operation.run({ app, bell, token, signal, params: context.req.param(), body });
      return reply ? context.json(reply) : context.body(null, 204);
    });
  }
}

function describe(operation: Operation): RouteConfig {
  const { tool, path, summary, description, params, body, reply, empty } = { ...operation, ...operation.http };
  return {
    method: "post",
    operationId: tool,
    path,
    summary,
    description,
    request: { params, body: body && json("The request.", body) },
    responses: {
      200: json("The answer.", reply),
      ...(empty && { 204: { description: empty.description } }),
      ...errors({
        400: "The request is malformed.",
        401: "The token is unknown or revoked.",
        429: "The token is past a limit. Wait as `Retry-After` says.",
        ...operation.errors,
      }),
    },
  };
}
