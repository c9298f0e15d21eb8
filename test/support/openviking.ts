import { randomBytes } from "node:crypto";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { z } from "zod";

const Write = z.strictObject({
  uri: z.string().regex(/^viking:\/\/resources\/[\w/-]+\.(md|txt|json|ya?ml|toml|py|js|ts)$/),
  content: z.string(),
  mode: z.literal("create"),
  wait: z.boolean().optional(),
  timeout: z.number().optional(),
});
const Find = z.strictObject({ query: z.string().min(1), target_uri: z.string(), limit: z.int() });

const ok = (result: unknown) => Response.json({ status: "ok", result });
export const refusal = (status: number, code: string) =>
  Response.json({ status: "error", error: { code, message: "Refused" } }, { status });

export type OpenViking = Awaited<ReturnType<typeof startOpenViking>>;

/** The routes of OpenViking that Fixloop uses, on loopback. It finds whatever shares a word with the query. */
export async function startOpenViking() {
  const key = randomBytes(16).toString("hex");
  const state = {
    files: new Map<string, string>(),
    calls: [] as { method: string; path: string; text: string }[],
    /** Answers in the server's place, where it returns something. */
    fault: undefined as ((path: string) => Response | Promise<Response> | undefined) | undefined,
  };
  const app = new Hono().basePath("/api/v1");
  app.use(async ({ req }, next) => {
    state.calls.push({ method: req.method, path: req.path, text: `${req.query("uri") ?? ""}${await req.text()}` });
    if (req.header("authorization") !== `Bearer ${key}`) return refusal(401, "UNAUTHENTICATED");
    return state.fault?.(req.path) ?? next();
  });
  app.onError(() => refusal(400, "INVALID_ARGUMENT"));
  app.post("/content/write", async ({ req }) => {
    const { uri, content } = Write.parse(await req.json());
    if (state.files.has(uri)) return refusal(409, "ALREADY_EXISTS");
    state.files.set(uri, content);
    return ok({ uri });
  });
  app.get("/fs/stat", ({ req }) => (state.files.has(`${req.query("uri")}`) ? ok({}) : refusal(404, "NOT_FOUND")));
  app.delete("/fs", ({ req }) => (state.files.delete(`${req.query("uri")}`) ? ok({}) : refusal(404, "NOT_FOUND")));
  app.post("/search/find", async ({ req }) => {
    const { query, target_uri, limit } = Find.parse(await req.json());
    const words = query.toLowerCase().match(/\w{4,}/g) ?? [];
    const uris = [...state.files]
      .filter(([uri, text]) => uri.startsWith(target_uri) && words.some((word) => text.toLowerCase().includes(word)))
      .map(([uri]) => uri);
    return found([`${target_uri}/.overview.md`, ...uris].slice(0, limit));
  });
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await new Promise((resolve) => server.once("listening", resolve));
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      if ("closeAllConnections" in server) server.closeAllConnections();
    });
  return Object.assign(state, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, key, close });
}

export function found(uris: string[]) {
  const resources = uris.map((uri) => ({ uri, score: 0.9, level: 2, abstract: "The provider's own words" }));
  return ok({ memories: [], resources, skills: [], total: resources.length });
}
