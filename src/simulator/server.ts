import { STATUS_CODES } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { authenticate, claimedLogin } from "./auth.ts";
import type { Budget } from "./control/rate-limits.ts";
import type { LoggedRequest } from "./control/request-faults.ts";
import { type Controls, controlRoutes } from "./control/routes.ts";
import { ApiError } from "./errors.ts";
import { GIT_PATH, gitRefusal, serveGit } from "./git/smart-http.ts";
import type { Caller } from "./model/types.ts";
import type { World } from "./model/world.ts";
import { registerManifest } from "./rest/manifest.ts";
import { serveRest, unknownRoute } from "./rest/router.ts";
import { authorizeUser, exchangeCode } from "./rest/sign-in.ts";

function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(500, `The simulator failed: ${error}`);
}

async function serveWithinBudget(world: World, caller: Caller, request: Request, budget: Budget): Promise<Response> {
  if (!budget.spend(1)) throw new ApiError(403, budget.refusal);
  const response = await serveRest(world, caller, request);
  if (response.status === 304) budget.refund(1);
  return response;
}

async function answerApi(world: World, caller: Caller, request: Request, entry: LoggedRequest): Promise<Response> {
  const isGraphql = entry.path === "/api/graphql" && entry.method === "POST";
  const budget = world.rateLimits.budgetFor(caller, isGraphql ? "graphql" : "rest");
  async function serve(): Promise<Response> {
    if (isGraphql) {
      // Loading GitHub's schema takes longer than all the rest of starting up, so it waits for the first query.
      const { serveGraphql } = await import("./graphql/endpoint.ts");
      return serveGraphql(world, caller, request, entry);
    }
    const isCounted = budget && entry.path !== "/api/v3/rate_limit";
    return isCounted ? serveWithinBudget(world, caller, request, budget) : serveRest(world, caller, request);
  }
  const response = await serve().catch((error) => asApiError(error).toResponse());
  budget?.stamp(response);
  return response;
}

async function answer(world: World, request: Request, entry: LoggedRequest): Promise<Response> {
  const isApi = entry.path.startsWith("/api/");
  try {
    const caller = authenticate(world, request.headers.get("Authorization") ?? undefined);
    return await (isApi ? answerApi(world, caller, request, entry) : serveGit(world, caller, request));
  } catch (error) {
    const refusal = asApiError(error);
    return isApi ? refusal.toResponse() : gitRefusal(refusal.status, refusal.message);
  }
}

export function createApp(world: World, controls: Controls): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.onError((error) => asApiError(error).toResponse());
  app.route("/_sim", controlRoutes(world, controls));
  app.on("POST", ["/settings/apps/new", "/organizations/:org/settings/apps/new"], ({ req }) =>
    registerManifest(world, req.raw),
  );
  app.get("/login/oauth/authorize", ({ req }) => authorizeUser(world, req.raw));
  app.post("/login/oauth/access_token", ({ req }) => exchangeCode(world, req.raw));
  app.all("*", async ({ req, env }) => {
    const { method } = req;
    const path = new URL(req.url).pathname;
    if (!path.startsWith("/api/") && !GIT_PATH.test(path)) throw unknownRoute(method, path);
    const entry: LoggedRequest = { method, path, actor: claimedLogin(world, req.header("Authorization")), status: 0 };
    controls.requests.push(entry);

    const fault = controls.requestFaults.faultFor(entry);
    if (!fault) {
      const response = await answer(world, req.raw, entry);
      entry.status = response.status;
      return response;
    }
    if (fault.when === "after") await answer(world, req.raw, entry);
    const { status, headers, body } = fault;
    if (status === undefined) {
      env.incoming.socket.destroy();
      return new Response();
    }
    entry.status = status;
    return Response.json(body ?? { message: STATUS_CODES[status] }, { status, headers });
  });
  return app;
}
