import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { openViking } from "../../src/memory/openviking.ts";
import { readMemorySettings } from "../../src/memory/settings.ts";
import { type OpenViking, refusal, startOpenViking } from "../support/openviking.ts";

let server: OpenViking;
beforeAll(async () => {
  server = await startOpenViking();
});
afterEach(() => {
  server.fault = undefined;
});
afterAll(() => server.close());

const DOCUMENT = { id: "c-1", title: "Rounding", gist: "", body: "" };
const provider = (repository = 1, github = "https://github.com") => openViking(server, github, repository);
const search = (of = provider()) => of.search("cards", "rounding", 3, new AbortController().signal);

test("writes can be repeated, and stay with their repository and their GitHub", async () => {
  for (const _ of [1, 2]) await provider().put("cards", [DOCUMENT]);
  const found = [await search(), await search(provider(11)), await search(provider(1, "https://ghe.example"))];
  expect(found).toEqual([["c-1"], [], []]);
  for (const _ of [1, 2]) await provider().remove("cards", ["c-1"]);
  expect(await search()).toEqual([]);
});

test.each([
  ["a busy folder", () => refusal(409, "CONFLICT"), "409 CONFLICT"],
  ["a wait that ran out with nothing stored", () => refusal(504, "DEADLINE_EXCEEDED"), "404 NOT_FOUND"],
  ["a proxy's page", () => new Response("<h1>Bad gateway</h1>", { status: 502 }), "502, and not as OpenViking"],
  ["a redirect", () => Response.redirect(`${server.url}/api/v1/elsewhere`, 307), "307, and not as OpenViking"],
  ["an endless reply", () => Response.json({ status: "ok", result: "x".repeat(2 ** 21) }), "not as OpenViking"],
])("%s is not taken for a write", async (_, fault, message) => {
  server.fault = (path) => (path.endsWith("/write") ? fault() : undefined);
  await expect(provider().put("cards", [DOCUMENT])).rejects.toThrow(message);
});

const URL_SET = { FIXLOOP_OPENVIKING_URL: "http://127.0.0.1:1933" };

test.each([
  [undefined, []],
  [" Acme/App; ann/* ", ["acme/APP", "ann/site"]],
  ["*", ["acme/APP", "acme/app2", "ann/site"]],
])("FIXLOOP_OPENVIKING_SEND=%s", (send, allowed) => {
  const { serverFor } = readMemorySettings({ ...URL_SET, FIXLOOP_OPENVIKING_SEND: send });
  expect(["acme/APP", "acme/app2", "ann/site"].filter(serverFor)).toEqual(allowed);
});

test.each([
  [{ ...URL_SET, FIXLOOP_OPENVIKING_SEND: "true" }, "FIXLOOP_OPENVIKING_SEND: Expected the repositories"],
  [{ FIXLOOP_OPENVIKING_SEND: "*" }, "FIXLOOP_OPENVIKING_URL: Required"],
  [{ FIXLOOP_OPENVIKING_URL: "http://ann:word@127.0.0.1" }, "FIXLOOP_OPENVIKING_URL: Must hold no credentials"],
  [{ FIXLOOP_RECALL_SECONDS: "3s" }, "FIXLOOP_RECALL_SECONDS: Expected"],
])("%j is refused", (env, message) => expect(() => readMemorySettings(env)).toThrow(message));
