import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { BOTH, claimed, configured, eventsOf, listed, merged, search } from "../support/memory.ts";
import { found, type OpenViking, refusal, startOpenViking } from "../support/openviking.ts";
import { fixWith, type Repo } from "../support/repo.ts";
import { World } from "../support/world.ts";

const world = new World();
let server: OpenViking;

beforeAll(async () => {
  server = await startOpenViking();
  await world.start({
    FIXLOOP_OPENVIKING_URL: `${server.url}/`,
    FIXLOOP_OPENVIKING_KEY: server.key,
    FIXLOOP_OPENVIKING_SEND: "Shared/*",
    FIXLOOP_RECALL_SECONDS: "20",
  });
});
afterEach(() => {
  world.service.app.memory.recallMs = 20_000;
  server.fault = undefined;
});
afterAll(async () => {
  await server.close();
  await world.stop();
});

const shared = (files: Record<string, string>) => world.repo(files, { owner: "shared" });
async function sent(repo: Repo) {
  await world.settle();
  const { id } = await repo.api("GET", "");
  return [...server.files.keys()].filter((uri) => uri.includes(`-${id}/`));
}

test("a card is sent, recalled, and removed when it is forgotten", async () => {
  const repo = await shared(BOTH);
  const { issue } = await merged(repo);
  const [{ id }] = (await listed(repo)).cards;
  expect(await sent(repo)).toEqual([expect.stringMatching(`/cards/${id}.md$`)]);

  const turn = await claimed(repo, { title: "Wrong numbers", body: `It fails with the key ${server.key}` });
  expect(turn.memory.hits).toMatchObject([{ id, verdict: "confirmed" }]);
  expect(JSON.stringify(turn)).not.toContain("provider's own words");
  expect([JSON.stringify(server.calls), await world.dump(), ...world.logs].join().includes(server.key)).toBe(false);

  await repo.say(issue, `/fixloop forget ${id}`);
  expect(await sent(repo)).toEqual([]);
});

describe("the fix goes on without memory", () => {
  let repo: Repo;
  let foreign: string[];
  beforeAll(async () => {
    const other = await shared(BOTH);
    repo = await shared(BOTH);
    await merged(other);
    await merged(repo);
    const [[theirs = ""], [ours = ""]] = [await sent(other), await sent(repo)];
    // Their card where it belongs, their card in our folder, and our card's name in theirs.
    const swap = (folder: string, name: string) => folder.replace(/[^/]+$/, name.replace(/.*\//, ""));
    foreign = [theirs, swap(ours, theirs), swap(theirs, ours)];
  });

  test.each([
    ["down", "unavailable", () => refusal(503, "UNAVAILABLE")],
    ["slow", "unavailable", () => new Promise<Response>(() => {})],
    ["returning another repository's content", "searched", () => found(foreign)],
  ])("with the provider %s", async (name, status, fault) => {
    server.fault = fault;
    if (name === "slow") world.service.app.memory.recallMs = 200;
    const [file, test] = [`src/${name.length}.js`, `test/${name.length}.test.js`];
    const issue = await repo.start({ title: "Wrong numbers" });
    const files = { [file]: "\n", [test]: `require("assert")(require("fs").existsSync("${file}"));\n` };
    const turn = await repo.fix(fixWith(files, { tests: [test] }));
    await repo.reach(issue, "review_wait");
    expect(turn.memory.hits).toEqual([]);
    expect(await world.operator("POST", `/memory/${repo.name}/search`, { query: "numbers" })).toEqual({
      status,
      hits: [],
    });
    expect((await eventsOf(repo, "memory_recalled")).filter(({ retrieved }) => retrieved)).toEqual([]);
  });
});

test("a card that could not be sent is kept, and goes with the next sync", async () => {
  const repo = await shared(configured("write_back: true"));
  server.fault = (path) => (path.endsWith("/stat") ? refusal(500, "INTERNAL") : undefined);
  await merged(repo);
  expect(await listed(repo)).toMatchObject({
    cards: [{ state: "active" }],
    lastSync: { provider: "openviking", error: "OpenViking answered 500 INTERNAL." },
  });
  server.fault = undefined;
  const calls = server.calls.length;
  expect(await world.operator("POST", `/memory/${repo.name}/sync`, {})).toMatchObject({ add: [{ lane: "cards" }] });
  await world.settle();
  expect(server.calls).toHaveLength(calls);
  await world.operator("POST", `/memory/${repo.name}/sync`, { apply: true });
  expect([(await listed(repo)).lastSync.error, (await sent(repo)).length]).toEqual([null, 1]);
});

test("files are sent without their secrets, and withdrawn on the operator's word once memory is off", async () => {
  const token = `${"gh"}p_${"a1B2c3D4e".repeat(4)}`;
  const repo = await shared({ "docs/deploy.md": `Deploy with ${token}\n`, ...configured("resource_paths: [docs/]") });
  const apply = () => world.operator("POST", `/memory/${repo.name}/sync`, { apply: true });
  await apply();
  const [uri = ""] = await sent(repo);
  expect(server.files.get(uri)).toContain("Deploy with [redacted]");
  expect((await claimed(repo, { title: "Deploy fails", body: "" })).memory.hits).toMatchObject([
    { path: "docs/deploy.md" },
  ]);
  await repo.push(configured(""));
  await apply();
  expect(await sent(repo)).toEqual([]);
});

test("the provider gets no call where memory is off, or where the operator has not named the repository", async () => {
  const [off, unnamed] = [await shared({}), await world.repo(BOTH)];
  const calls = server.calls.length;
  for (const repo of [off, unnamed]) {
    const { issue } = await merged(repo);
    await repo.say(issue, "/fixloop remember keep it small");
    const { hits } = await search(repo, await claimed(repo), "adding numbers");
    expect(hits).toHaveLength(repo === off ? 0 : 1);
    await world.operator("POST", `/memory/${repo.name}/search`, { query: "numbers" });
    await repo.say(issue, "/fixloop rate bad");
  }
  expect(server.calls).toHaveLength(calls);
});
