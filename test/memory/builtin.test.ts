import fc from "fast-check";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, test } from "vitest";
import { memory } from "../../migrations/0005-memory.ts";
import { repositoriesToSync } from "../../src/kernel/memory-index.ts";
import { builtinMemory } from "../../src/memory/builtin.ts";
import { createLog } from "../../src/platform/log.ts";
import { openStorage } from "../../src/platform/storage/storage.ts";
import { DEFAULT_CONFIG } from "../../src/policy/config-file.ts";
import { type FreshStorage, freshStorage } from "../support/storage.ts";

let fresh: FreshStorage;
let storage: Awaited<ReturnType<typeof openStorage>>;

const CARDS = {
  rare: ["The webhook fails"],
  common1: ["The page fails to load"],
  common2: ["The page fails to print"],
  common3: ["The page is slow"],
  rounding: ["Rounding loses a cent", "Totals"],
  totals: ["Totals lose a cent", "Rounding"],
  identifier: ["Crash", "parseHTTPHeader in src/net/cookie_jar.ts"],
  unspaced: ["导出文件时乱码"],
};

beforeAll(async () => {
  fresh = await freshStorage();
  storage = await openStorage(fresh.settings, createLog("silent"));
  const configs = [DEFAULT_CONFIG, { ...DEFAULT_CONFIG, memory: { ...DEFAULT_CONFIG.memory, recall: true } }];
  const now = new Date();
  const rest = { node_id: "", installation_id: 1, private: false, default_branch: "main", config_problems: [] };
  for (const [id, config] of configs.entries()) {
    const row = { ...rest, id, full_name: `acme/${id}`, config, observed_at: now, monitor_at: now };
    await storage.db
      .insertInto("repositories")
      .values({ ...row, access: "ok" })
      .execute();
  }
  const documents = Object.entries(CARDS).map(([id, [title = "", body = ""]]) => ({ id, title, gist: "", body }));
  await builtinMemory(storage.db, 1).put("cards", documents);
});
afterAll(async () => {
  await storage.close();
  await fresh.remove();
});

const search = (query: string, repository = 1, lane: "cards" | "resources" = "cards") =>
  builtinMemory(storage.db, repository).search(lane, query, 3, new AbortController().signal);

test.each([
  ["page webhooks", "rare"],
  ["rounded", "rounding"],
  ["total", "totals"],
  ["the cookieJar drops an http header on Sundays", "identifier"],
  ["文件乱码了", "unspaced"],
  ["one page among many other unrelated words", undefined],
  ["the of a", undefined],
])("%s finds %s first", async (query, id) => expect((await search(query))[0]).toBe(id));

test("repositories and lanes are kept apart", async () => {
  expect([await search("webhook", 0), await search("webhook", 1, "resources")]).toEqual([[], []]);
});

test("no text is taken for search syntax", async () => {
  const noise = fc.string({ unit: fc.constantFrom(..."'\"\\&|!():*<->\0\uD800 ", "İ", "\u0301") });
  const findsIt = async (text: string) => void expect(await search(`${text} webhook ${text}`)).toEqual(["rare"]);
  await fc.assert(
    fc.asyncProperty(
      noise.filter((text) => text.length < 4),
      findsIt,
    ),
    { seed: 1, numRuns: 40 },
  );
});

test("only a repository with memory on is synced unasked", async () => {
  expect(await repositoriesToSync(storage.db)).toEqual([1]);
});

test("a config that was stored before memory existed gets its defaults", async () => {
  const { db } = storage;
  await sql`drop table preferences, card_drafts, cards, memory_indexes, memory_entries, memory_words, memory_hits`.execute(
    db,
  );
  await sql`update repositories set config = config - 'memory'`.execute(db);
  await memory.up(db);
  expect(await db.selectFrom("repositories").select("config").execute()).toEqual(
    Array(2).fill({ config: DEFAULT_CONFIG }),
  );
});
