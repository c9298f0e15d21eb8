import { createHash } from "node:crypto";
import { ApiError } from "../errors.ts";
import type { Caller } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { accountRoutes } from "./accounts.ts";
import { appRoutes } from "./app.ts";
import { branchRoutes } from "./branches.ts";
import { checkRoutes } from "./checks.ts";
import { collaboratorRoutes } from "./collaborators.ts";
import { commentRoutes } from "./comments.ts";
import { commitRoutes } from "./commits.ts";
import { contentRoutes } from "./contents.ts";
import { deliveryRoutes } from "./deliveries.ts";
import { dependencyRoutes } from "./dependencies.ts";
import { gitDataRoutes } from "./git-data.ts";
import { issueRoutes } from "./issues.ts";
import { labelRoutes } from "./labels.ts";
import { manifestRoutes } from "./manifest.ts";
import { pullRoutes } from "./pulls.ts";
import { reactionRoutes } from "./reactions.ts";
import { refRoutes } from "./refs.ts";
import { repositoryRoutes } from "./repositories.ts";
import { reviewCommentRoutes } from "./review-comments.ts";
import { reviewerRoutes } from "./reviewers.ts";
import { reviewRoutes } from "./reviews.ts";
import type { Route } from "./route.ts";
import { rulesetRoutes } from "./rulesets.ts";
import { signInRoutes } from "./sign-in.ts";
import { statusRoutes } from "./statuses.ts";
import { teamRoutes } from "./teams.ts";
import { workflowRoutes } from "./workflows.ts";

const API_VERSION = "2022-11-28";

/** The first match wins, so `commits/{+ref}` comes after the routes below it. */
export const ROUTES: Route[] = [
  appRoutes,
  manifestRoutes,
  signInRoutes,
  deliveryRoutes,
  accountRoutes,
  teamRoutes,
  repositoryRoutes,
  collaboratorRoutes,
  issueRoutes,
  labelRoutes,
  commentRoutes,
  reactionRoutes,
  dependencyRoutes,
  pullRoutes,
  reviewRoutes,
  reviewCommentRoutes,
  reviewerRoutes,
  checkRoutes,
  workflowRoutes,
  statusRoutes,
  branchRoutes,
  rulesetRoutes,
  refRoutes,
  gitDataRoutes,
  contentRoutes,
  commitRoutes,
].flat();

export function unknownRoute(method: string, path: string): ApiError {
  return new ApiError(404, `Not Found: the simulator does not know the route ${method} ${path}`);
}

export function findRoute(method: string, path: string): Route | undefined {
  return ROUTES.find((route) => route.method === method && route.pattern.test(path));
}

function decodeParameter(value = ""): string {
  try {
    return decodeURIComponent(value);
  } catch {
    throw new ApiError(400, `Malformed percent-encoding in ${value}`);
  }
}

export async function serveRest(world: World, caller: Caller, request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  const route = findRoute(request.method, pathname);
  if (!route) throw unknownRoute(request.method, pathname);
  const version = request.headers.get("X-GitHub-Api-Version") ?? API_VERSION;
  if (version !== API_VERSION)
    throw new ApiError(400, `The simulator speaks API version ${API_VERSION}, not ${version}`);
  const forApp = /^\/app($|\/)|\/installation$/.test(route.template);
  if (forApp && caller.kind !== "app") throw new ApiError(401, "A JSON web token could not be decoded");
  if (!forApp && caller.kind === "app") throw new ApiError(401, "Bad credentials");

  const groups = Object.entries(route.pattern.exec(pathname)?.groups ?? {});
  const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeParameter(value)]));
  const response = await route.serve({ world, caller, request, params, text: await request.text() });
  return request.method === "GET" && response.status === 200 ? withEtag(request, response) : response;
}

async function withEtag(request: Request, response: Response): Promise<Response> {
  const body = Buffer.from(await response.arrayBuffer());
  const headers = new Headers(response.headers);
  headers.set("ETag", `W/"${createHash("sha256").update(body).digest("hex")}"`);
  const unchanged = request.headers.get("If-None-Match") === headers.get("ETag");
  return new Response(unchanged ? null : body, { status: unchanged ? 304 : 200, headers });
}
