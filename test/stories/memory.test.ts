import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { leaveNote } from "../../src/kernel/inbox.ts";
import { transact } from "../../src/kernel/transaction.ts";
import { fixloop } from "../support/cli.ts";
import { adding } from "../support/lifecycle.ts";
import {
  AGAIN,
  BOTH,
  claimed,
  configured,
  eventsOf,
  listed,
  merged,
  mergeIn,
  proposed,
  search,
  states,
  TAUGHT,
} from "../support/memory.ts";
import { FIX, fixWith, type Repo } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ FIXLOOP_RECALL_SECONDS: "20" });

const cli = async (...args: string[]) => (await fixloop(["memory", ...args], world.env)).stdout;

async function writeBackAgain(turn: { id: string }) {
  const row = await world.db.selectFrom("turns").select("goal_id").where("id", "=", turn.id).executeTakeFirstOrThrow();
  await transact(world.service.app, (tx) => leaveNote(tx, "memory", row.goal_id));
}

test("a merged fix leaves one card, which is confirmed for the same symptom until its file changes", async () => {
  const repo = await world.repo(BOTH);
  const goal = await proposed(repo);
  expect(goal.turn.prompt).toContain("`lesson`");
  await world.control("/faults/deliveries", { effect: "repeat", event: "pull_request" });
  await world.control("/faults/requests", { path: "git-upload-pack$", method: "POST", status: 502, count: 2 });
  const commit = await mergeIn(repo, goal);
  await writeBackAgain(goal.turn);
  await repo.say(goal.issue, "/fixloop retry");

  const { cards } = await listed(repo);
  const card = {
    summary: "Add in add",
    rootCause: "addNumbers had the wrong operator",
    confidence: "high",
    validation: "test/add.test.js failed before the fix, and passed with it.",
    revision: commit,
    files: [{ path: "src/add.js" }],
  };
  expect(cards).toMatchObject([{ state: "active", issue: goal.issue, pullRequest: goal.pull, card }]);

  const claimId = crypto.randomUUID();
  const turn = await claimed(repo, AGAIN, { claimId });
  const hits = [{ id: cards[0].id, verdict: "confirmed", card }];
  expect(turn.memory.hits).toMatchObject(hits);
  expect(turn.prompt).toMatch(/checkout outranks.*<outside-data>.*wrong operator.*<\/outside-data>/s);
  expect((await repo.claim({ claimId })).memory.hits).toMatchObject(hits);
  for (const query of ["add_numbers operator", "plus"])
    expect(await search(repo, turn, query)).toMatchObject({ status: "searched", hits });
  expect((await claimed(repo, { title: "The logo is blurry", body: "On two of my screens." })).memory.hits).toEqual([]);

  await repo.push({ "src/add.js": "exports.add = (a, b) => b + a;\n" });
  expect(await cli("search", repo.name, "adding", "numbers")).toMatch(/c-\w+ +stale +#\d+ Add in add/);
  const later = await claimed(repo);
  expect([later.memory.hits, later.prompt.includes("wrong operator")]).toEqual([[], false]);
  expect((await eventsOf(repo, "memory_recalled")).filter(({ retrieved }) => retrieved)).toEqual([
    { turn: turn.id, retrieved: 1, confirmed: 1, stale: 0 },
    { turn: later.id, retrieved: 1, confirmed: 0, stale: 1 },
  ]);
  expect(await cli("list", repo.name)).toMatch(/quarantined.*src\/add.js has changed/);
  expect((await world.dump()).includes(AGAIN.body)).toBe(false);
});

test("an MCP agent searches, and only the use of what it was given is counted", async () => {
  const repo = await world.repo(BOTH);
  await merged(repo, FIX);
  const { token } = await world.operator("POST", "/tokens", { name: "editor", interactive: true });
  const client = new Client({ name: "story", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", world.env.FIXLOOP_URL), { requestInit }));
  onTestFinished(() => client.close());
  const call = async (name: string, input: object): Promise<any> => {
    const { structuredContent, content } = await client.callTool({ name, arguments: { ...input } });
    return structuredContent ?? (content as any)[0].text;
  };
  const [card] = (await listed(repo)).cards;
  const use = { id: card.id, outcome: "decisive", decision: "cause" };
  const turn = async (memory: object[], query?: string) => {
    const issue = await repo.start({ title: "Totals look odd", body: "" });
    const { id } = (await call("claim", { repository: repo.name, issue })).turn;
    if (query) expect((await call("search_memory", { id, query })).hits).toMatchObject([{ id: card.id }]);
    await call("submit", { id, result: { summary: "Fixed before", reproduction: "already_fixed", memory } });
    expect(await call("search_memory", { id, query: "add" })).toContain("lease_lost");
    return id;
  };

  await turn([use]);
  await turn([{ ...use, decision: undefined }], "src/add.js");
  const id = await turn([use, { ...use, outcome: "refuted" }, { ...use, id: "c-000000000000" }], "add");
  expect(await eventsOf(repo, "memory_used")).toEqual([{ turn: id, decisive: 1, refuted: 0, hits: [use] }]);
});

test("a later fix supersedes the cards whose files it changed, and inherits an outsider's reach", async () => {
  const repo = await world.repo(BOTH);
  const issue = await repo.start({ as: "stranger" });
  await repo.fix(TAUGHT);
  await mergeIn(repo, { issue, pull: (await repo.status(issue)).pullRequest });
  await repo.start(AGAIN);
  const files = {
    "src/add.js": "exports.add = (a, b) => Number(a) + b;\n",
    "test/text.test.js": 'require("assert").equal(require("../src/add.js").add("2", 2), 4);\n',
  };
  const turn = await repo.fix({ files, result: { ...FIX.result, summary: "Coerce", tests: ["test/text.test.js"] } });
  const goal = { issue: turn.issue.number, pull: (await repo.status(turn.issue.number)).pullRequest };
  await repo.say(goal.pull, "/fixloop fix note it");
  await repo.fix(adding("notes.md"));
  await mergeIn(repo, goal);

  const [newer, older] = (await listed(repo)).cards;
  const cited = [{ path: "notes.md" }, { path: "src/add.js" }];
  expect(newer).toMatchObject({ state: "active", card: { repair: "Then: Add notes.md", files: cited } });
  expect(older).toMatchObject({ state: "superseded", reason: `Superseded by ${newer.id}.` });
  const row = world.db.selectFrom("cards").select("trust").where("id", "=", newer.id);
  expect(await row.execute()).toEqual([{ trust: "outsider" }]);
});

test.each([
  ["its pull request was closed and reopened", BOTH, "rebase"],
  ["write-back was switched on after it was handed in", {}, "squash"],
])("a fix leaves one card from its commit if %s", async (_, config, method) => {
  const repo = await world.repo(config);
  const { issue, pull, turn } = await proposed(repo);
  if (config === BOTH) {
    await repo.api("PATCH", `/pulls/${pull}`, { state: "closed" });
    await repo.reach(issue, "closed");
    await world.settle();
    await repo.api("PATCH", `/pulls/${pull}`, { state: "open" });
  } else await repo.push(BOTH);
  await world.settle();
  const revision = await repo.merge(pull, method);
  await repo.reach(issue, "merged");
  const { cards } = await listed(repo);
  expect(cards).toMatchObject([{ card: { summary: "Add in add", revision, files: [{ path: "src/add.js" }] } }]);

  await world.operator("DELETE", `/memory/${repo.name}/${cards[0].id}`);
  await writeBackAgain(turn);
  expect([await states(repo), (await eventsOf(repo, "card_written")).length]).toEqual([[], 1]);
});

describe("no card is written", () => {
  const MARK = "A remark to lose";
  const marked = (lesson: object = {}) => fixWith({}, { lesson: { symptom: MARK, ...lesson } });
  async function expectNothing(repo: Repo, reason?: RegExp) {
    expect((await listed(repo)).cards).toEqual([]);
    expect(await eventsOf(repo, "card_refused")).toEqual(reason ? [{ reason: expect.stringMatching(reason) }] : []);
    expect((await world.dump()).includes(MARK)).toBe(false);
  }

  test("by default, and nothing is kept for one", async () => {
    const repo = await world.repo();
    const goal = await proposed(repo, marked());
    expect([goal.turn.memory, (await world.dump()).includes(MARK)]).toEqual([undefined, false]);
    await mergeIn(repo, goal);
    await expectNothing(repo);
  });

  test("for a fix that is closed unmerged", async () => {
    const repo = await world.repo(BOTH);
    const { issue, pull } = await proposed(repo, marked());
    await repo.api("PATCH", `/pulls/${pull}`, { state: "closed" });
    await repo.reach(issue, "closed");
    await expectNothing(repo, /not merged/);
  });

  test("for a fix that had no test", async () => {
    const repo = await world.repo(BOTH);
    const issue = await repo.start();
    await repo.agentTurn({
      files: { "src/add.js": FIX.files["src/add.js"] },
      result: { ...marked().result, tests: [] },
    });
    await repo.say(issue, "/fixloop approve unproven");
    await repo.verifyTurn();
    await mergeIn(repo, { issue, pull: (await repo.reach(issue, "review_wait")).pullRequest });
    await expectNothing(repo, /not proven/);
  });

  test("for a head that nobody proved", async () => {
    const repo = await world.repo(BOTH);
    const goal = await proposed(repo, marked());
    await repo.push({ "src/add.js": "exports.add = () => 0;\n" }, (await repo.head(goal.pull)).ref);
    await mergeIn(repo, goal);
    await expectNothing(repo, /head that was merged/);
  });

  test.each([
    ["a local path", "It broke under /home/ann/project/src"],
    ["a transcript", "User: it is broken\nAssistant: let me look"],
  ])("with %s in it", async (_, invariant) => {
    const repo = await world.repo(BOTH);
    await merged(repo, marked({ invariant }));
    await expectNothing(repo, /not fit/);
  });

  test("with a secret in it", async () => {
    const repo = await world.repo(BOTH);
    const issue = await repo.start();
    await repo.agentTurn(marked({ invariant: `Send ${"gh"}p_${"a1B2c3D4e".repeat(4)}` }));
    expect(await repo.statusComment(issue)).toContain("`lesson` holds a secret");
    await expectNothing(repo);
  });
});

test("nothing crosses repositories, and each switch works alone", async () => {
  const [home, other] = [await world.repo(configured("write_back: true")), await world.repo(configured("recall: on"))];
  await merged(home);
  await merged(other);
  const [card] = (await listed(home)).cards;
  await home.say(await home.issue(), "/fixloop remember keep it at home");

  const turn = await claimed(other);
  expect(turn.memory).toEqual({ preferences: [], hits: [], searchable: true, wantsLesson: false });
  await other.say(turn.issue.number, `/fixloop forget ${card.id}`);
  expect(await other.lastReply(turn.issue.number)).toContain("Nothing in this repository has that id");
  const own = await claimed(home);
  expect([own.memory.hits, await search(home, own, "add")]).toEqual([[], { status: "off", hits: [] }]);
  expect(await search(other, own, "add")).toMatchObject({ error: { code: "unknown_turn" } });
  expect([await states(home), await states(other)]).toEqual([["active"], []]);
});

describe("resources", () => {
  const DOCS = { "docs/money.md": "# Rounding\nAmounts are rounded half up.\n", "docs/logo.md": "Blue.\n" };
  const ROUNDING = { title: "Rounding is wrong", body: "" };
  const recalled = async (repo: Repo) => (await claimed(repo, ROUNDING)).memory.hits.map(({ path }: any) => path);

  test("are previewed before they are indexed, and roll with the default branch", async () => {
    const repo = await world.repo({ ...DOCS, ...configured("resource_paths: docs/") });
    expect(await cli("sync", repo.name)).toMatch(/^\+ docs\/logo.md\n\+ docs\/money.md\n.*Nothing was written/);
    expect((await listed(repo)).resources).toMatchObject({ revision: null, files: 0 });
    await cli("sync", repo.name, "--apply");
    expect((await listed(repo)).resources).toMatchObject({ pinned: false, files: 2 });
    expect(await recalled(repo)).toEqual(["docs/money.md"]);

    await repo.push({ "docs/money.md": "# Rounding\nHalf to even.\n" });
    expect([await recalled(repo), await recalled(repo)]).toEqual([[], ["docs/money.md"]]);
    expect((await eventsOf(repo, "memory_recalled")).map(({ stale }) => stale)).toEqual([0, 1, 0]);
  });

  test("stay where they are pinned, and count only while the file is the same", async () => {
    const repo = await world.repo(DOCS);
    const { sha } = await repo.api("GET", "/commits/main");
    await repo.push(configured(`resource_paths: "*.md", resource_revision: "${sha}"`));
    await world.operator("POST", `/memory/${repo.name}/sync`, { apply: true });
    expect(await recalled(repo)).toEqual(["docs/money.md"]);
    await repo.push({ "docs/money.md": "# Rounding\nHalf to even.\n" });
    expect([await recalled(repo), await recalled(repo)]).toEqual([[], []]);
    expect((await listed(repo)).resources).toMatchObject({ pinned: true, revision: sha });
  });
});
