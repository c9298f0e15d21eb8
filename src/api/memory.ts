import type { Context } from "hono";
import { z } from "zod";
import { locateRepository } from "../github/access.ts";
import { findRepositoryByName } from "../kernel/repositories.ts";
import type { Repository } from "../policy/goal/state.ts";
import { OPERATOR } from "../policy/wording/replies.ts";
import { text } from "../protocol/fields.ts";
import { MemoryListing, MemoryQuery, MemorySearch, SyncPreview } from "../protocol/memory.ts";
import { type App, serves } from "../workflows/app.ts";
import { forgetMemory, listMemory, searchMemory } from "../workflows/memory/manage.ts";
import { explainSyncFailure, previewSync } from "../workflows/memory/sync.ts";
import { refreshRepository } from "../workflows/observe-repository.ts";
import { errors, failure, json, notInstalled, readJson, valid } from "./http.ts";
import { GoalParams, type OperatorRoute } from "./operator-route.ts";

const params = GoalParams.omit({ number: true });
const ItemParams = params.extend({ id: text(100).toLowerCase() });
const Page = z.object({ limit: z.coerce.number().pipe(z.int().min(1).max(10_000)).default(100) });
const SyncRequest = z.object({ apply: z.boolean().default(false).describe("Without it, nothing is written.") });
const Forgotten = z.object({ forgotten: z.string() });
const UNKNOWN = errors({ 404: "The App is not installed there." });

export function memoryRoutes(operatorRoute: OperatorRoute, app: App): void {
  operatorRoute(
    {
      method: "get",
      path: "/memory/{owner}/{repo}",
      summary: "List a repository's learning cards and preferences",
      request: { params, query: Page },
      responses: { 200: json("Its memory.", MemoryListing), ...UNKNOWN },
    },
    async (context) => listMemory(app, (await repositoryIn(app, context)).id, valid(Page, context.req.query())),
  );
  operatorRoute(
    {
      method: "post",
      path: "/memory/{owner}/{repo}/search",
      summary: "Search a repository's memory at the head of its default branch",
      request: { params, body: json("The search.", MemoryQuery) },
      responses: { 200: json("The hits, stale ones included.", MemorySearch), ...UNKNOWN },
    },
    async (context) => {
      const { query } = valid(MemoryQuery, await readJson(context));
      return searchMemory(app, await repositoryIn(app, context), query);
    },
  );
  operatorRoute(
    {
      method: "post",
      path: "/memory/{owner}/{repo}/sync",
      summary: "Preview what the provider's index lacks, or have it brought up to date",
      request: { params, body: json("Whether to write.", SyncRequest) },
      responses: { 200: json("The changes.", SyncPreview), ...UNKNOWN, ...errors({ 409: "It cannot be indexed." }) },
    },
    async (context) => {
      const { apply } = valid(SyncRequest, await readJson(context));
      return previewSync(app, await repositoryIn(app, context), { start: apply }).catch((error: unknown) => {
        const cause = explainSyncFailure(error);
        throw cause ? failure(409, "cannot_sync", cause) : error;
      });
    },
  );
  operatorRoute(
    {
      method: "delete",
      path: "/memory/{owner}/{repo}/{id}",
      summary: "Erase a learning card or a preference",
      request: { params: ItemParams },
      responses: { 200: json("Its id.", Forgotten), ...errors({ 404: "There is no such repository or id." }) },
    },
    async (context) => {
      const { id } = valid(ItemParams, context.req.param());
      if (await forgetMemory(app, (await repositoryIn(app, context)).id, id, OPERATOR)) return { forgotten: id };
      throw failure(404, "unknown_memory", "The repository has no card or preference with that id.");
    },
  );
}

async function repositoryIn(app: App, context: Context): Promise<Repository> {
  const { owner, repo } = valid(params, context.req.param());
  const name = `${owner}/${repo}`;
  const known = await findRepositoryByName(app.db, name);
  if (known) return known;
  const ref = serves(app, name) && (await locateRepository(app.github, name));
  if (!ref) throw notInstalled(name);
  return refreshRepository(app, ref);
}
