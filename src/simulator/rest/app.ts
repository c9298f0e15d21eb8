import { randomBytes } from "node:crypto";
import { z } from "zod";
import { announceInstallation, deleteInstallation, installOn, uninstallFrom } from "../actions/installations.ts";
import { ApiError, found } from "../errors.ts";
import { authorize, covers, grants, writes } from "../model/access.ts";
import type { Installation, Repository, Token } from "../model/types.ts";
import { timestamp } from "../model/world.ts";
import { installationJson, integrationJson } from "../views/accounts.ts";
import { repositoryJson } from "../views/repositories.ts";
import type { Call } from "./call.ts";
import { created, route } from "./route.ts";

const TOKEN_LIFETIME_MS = 3_600_000;

const TokenRequest = z.object({
  repositories: z.array(z.string()).max(500).default([]),
  repository_ids: z.array(z.int()).max(500).default([]),
  permissions: z.record(z.string(), z.enum(["read", "write", "admin"])).default({}),
});

function installationOf(call: Call): Installation {
  return found(call.world.find("Installation", Number(call.param("installation_id"))));
}

function tokenOf({ caller }: Call): Token {
  if (caller.kind === "installation") return caller.token;
  throw new ApiError(403, "You must authenticate with an installation access token");
}

function createToken(call: Call): Response {
  const { app, tokens } = call.world;
  const installation = installationOf(call);
  if (installation.suspendedAt) throw new ApiError(403, "This installation has been suspended");
  const request = call.body(TokenRequest);
  const wanted = Object.entries(request.permissions);
  if (!wanted.every(([scope, level]) => grants(app.permissions, scope, level))) {
    throw new ApiError(422, "The permissions requested are not granted to this installation.");
  }
  const named = [...request.repositories, ...request.repository_ids].map((key) => {
    const repository = [...installation.repositories].find(({ id, name }) => key === id || key === name);
    if (repository) return repository;
    throw new ApiError(
      422,
      "There is at least one repository that does not exist or is not accessible to the parent installation.",
    );
  });
  const repositories = named.length > 0 ? named : undefined;
  const permissions = wanted.length > 0 ? { ...request.permissions, metadata: "read" } : app.permissions;
  // The long form, with dots, dashes and underscores, which is the one that trips clients up.
  const token = `ghs_${app.id}_${[24, 96, 64].map((size) => randomBytes(size).toString("base64url")).join(".")}`;
  const expiresAt = Date.now() + TOKEN_LIFETIME_MS;
  tokens.set(token, { installation, repositories, permissions, expiresAt });
  return created({
    token,
    expires_at: timestamp(expiresAt),
    permissions,
    repository_selection: "selected",
    repositories: repositories?.map(repositoryJson),
  });
}

function setSuspended(call: Call, suspended: boolean): void {
  const installation = installationOf(call);
  installation.suspendedAt = suspended ? timestamp() : null;
  announceInstallation(call, installation, suspended ? "suspend" : "unsuspend");
}

function administeredRepository(call: Call): Repository {
  const repository = call.namedRepository();
  authorize({ kind: "person", user: call.person }, repository, writes("administration", "admin"));
  return found(repository.owner === installationOf(call).account ? repository : undefined);
}

const INSTALLED_REPOSITORY = "/user/installations/{installation_id}/repositories/{repository_id}";

export const appRoutes = [
  route("GET /app", ({ world }) => ({
    ...integrationJson(world.app),
    client_id: world.credentials.clientId,
    installations_count: world.installations.size,
  })),
  route("GET /app/installations", (call) =>
    call.page([...call.world.installations.values()], (installation) => installationJson(call.world, installation)),
  ),
  route("GET /app/installations/{installation_id}", (call) => installationJson(call.world, installationOf(call))),
  route("DELETE /app/installations/{installation_id}", (call) => deleteInstallation(call, installationOf(call))),
  route("PUT /app/installations/{installation_id}/suspended", (call) => setSuspended(call, true)),
  route("DELETE /app/installations/{installation_id}/suspended", (call) => setSuspended(call, false)),
  route("POST /app/installations/{installation_id}/access_tokens", createToken),
  route("GET /repos/{owner}/{repo}/installation", (call) => {
    const { world } = call;
    const repository = call.namedRepository();
    const installation = world.installations.get(repository.owner);
    return installationJson(world, found(installation?.repositories.has(repository) ? installation : undefined));
  }),
  route("GET /installation/repositories", (call) => {
    const token = tokenOf(call);
    const repositories = [...token.installation.repositories].filter((repository) => covers(token, repository));
    return call.page(repositories, repositoryJson, "repositories", { repository_selection: "selected" });
  }),
  route("DELETE /installation/token", (call) => {
    tokenOf(call).expiresAt = 0;
  }),
  route("GET /rate_limit", ({ world, caller }) => {
    const core = found(world.rateLimits.budgetFor(caller, "rest"), "Rate limiting is not enabled.").usage();
    const graphql = world.rateLimits.budgetFor(caller, "graphql")?.usage();
    return {
      rate: core,
      resources: { core, graphql, search: { limit: 30, used: 0, remaining: 30, reset: core.reset } },
    };
  }),
  route(`PUT ${INSTALLED_REPOSITORY}`, (call) => installOn(call, administeredRepository(call))),
  route(`DELETE ${INSTALLED_REPOSITORY}`, (call) => uninstallFrom(call, administeredRepository(call))),
];
