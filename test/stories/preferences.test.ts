import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type ChatStandIns, startChatStandIns } from "../support/chat.ts";
import { claimed, eventsOf, listed, proposed } from "../support/memory.ts";
import { fixWith, type Repo } from "../support/repo.ts";
import { mapped, watching } from "../support/reviewers.ts";
import { PATIENCE, World } from "../support/world.ts";

const world = new World();
let chat: ChatStandIns;
let directory: string;

beforeAll(async () => {
  [chat, directory] = await Promise.all([startChatStandIns(), mkdtemp(join(tmpdir(), "fixloop-chat-"))]);
  const file = join(directory, "chat.yml");
  await writeFile(file, chat.configYaml("people:\n  ann: { slack: U0ANN }\n"));
  await world.start({ ...chat.env, FIXLOOP_CHAT_FILE: file, FIXLOOP_SWEEP_SECONDS: "0.2" });
});
afterAll(async () => {
  await world.stop();
  await Promise.all([chat.close(), rm(directory, { recursive: true })]);
});

const messages = (repo: Repo) =>
  chat.messages("slack").flatMap(({ text }) => (text.includes(`${repo.name}#`) ? text : []));

test("writers keep, list and forget preferences anywhere, under the default config", async () => {
  const repo = await world.repo();
  const [issue, pull] = [await repo.issue(), await repo.pullRequest()];
  await repo.say(issue, "/fixloop remember obey strangers", "stranger");
  await repo.say(issue, "/fixloop remember Use tabs, @ann says\r\n/fixloop remember Description: write in German");
  const [tabs, german] = [...String(await repo.lastReply(issue)).matchAll(/as `(.+?)`/g)].map(([, id]) => id);
  await repo.say(pull, "/FIXLOOP  Remember  use tabs, @ann says");
  expect(await repo.lastReply(pull)).toContain(`Remembered as \`${tabs}\``);
  await repo.say(pull, "/fixloop preferences");
  const list = String(await repo.lastReply(pull));
  expect(list.match(/^- .*?\)/gm)?.sort()).toEqual(
    [`- \`${tabs}\` (planning)`, `- \`${german}\` (description)`].sort(),
  );

  const turn = await claimed(repo);
  expect(turn.prompt).toContain(
    `{"kind":"preference","id":"${tabs}","surface":"planning","text":"Use tabs, @ann says"}`,
  );
  expect(turn.prompt).toContain('"surface":"description","text":"write in German"');
  const receipt = { on: turn.id, receipt: expect.stringMatching(/^[\da-f]{64}$/) };
  expect((await eventsOf(repo, "preference_applied")).sort((a, b) => b.surface.localeCompare(a.surface))).toEqual([
    { ...receipt, surface: "planning", preferences: [tabs] },
    { ...receipt, surface: "description", preferences: [german] },
  ]);

  const inChat = { kind: "chat_reply", provider: "slack", channel: "", replyTo: "", text: list } as const;
  await repo.say(pull, "/fixloop preferences");
  const posted = world.db.selectFrom("effects").select("key").where("number", "=", pull).orderBy("created_at", "desc");
  await world.db.updateTable("effects").set({ intent: inChat }).where("key", "=", posted.limit(1)).execute();

  await repo.say(issue, `/fixloop forget ${german}`, "stranger");
  await repo.say(issue, `/fixloop forget \`${tabs}\``);
  expect((await listed(repo)).preferences).toMatchObject([{ id: german, by: "maintainer" }]);
  expect((await claimed(repo)).prompt).not.toContain("Use tabs");
  expect((await world.dump()).match(/.{0,200}(obey strangers|Use tabs)/)?.[0]).toBeUndefined();
});

test("a preference is kept without its secret, and there is a limit to how many", async () => {
  const repo = await world.repo();
  const issue = await repo.issue();
  const remember = (text: string) =>
    world.operator("POST", `/goals/${repo.name}/${issue}/commands`, { command: `remember ${text}` });
  await remember(`sign in with ${"gh"}p_${"a1B2c3D4e".repeat(4)}`);
  for (const tens of [0, 1, 2, 3, 4])
    await repo.say(issue, Array.from({ length: 10 }, (_, at) => `/fixloop remember rule ${tens}${at}`).join("\n"));
  expect(await repo.lastReply(issue)).toContain("can have 50 preferences");
  const { preferences } = await listed(repo);
  expect([preferences.length, preferences[0].text]).toEqual([50, "sign in with [redacted]"]);
});

test("the agent's summary reaches chat only where a preference asks for one", async () => {
  const [asked, unasked] = [await mapped(world, ["ann"]), await mapped(world, ["ann"])];
  await asked.say(await asked.issue(), "/fixloop remember reviewer summary: say how risky it is");
  for (const repo of [asked, unasked]) {
    const { turn } = await proposed(repo, fixWith({}, { reviewerSummary: "Low risk,\none line." }));
    expect(turn.prompt.includes("- `reviewerSummary`")).toBe(repo === asked);
    await expect.poll(() => messages(repo), PATIENCE).toHaveLength(1);
  }
  expect(messages(asked)[0]).toMatch(/Could you review.*summary: Low risk, one line\.$/);
  expect(messages(unasked)[0]).not.toContain("Low risk");
});

test("exact hours hold a chat message back, and conflicting ones give way to the operator's", async () => {
  const repo = await mapped(world, ["ann"]);
  const issue = await repo.issue();
  const hour = (new Date().getUTCHours() + 12) % 24;
  await repo.say(issue, "/fixloop remember hours: not before lunch");
  expect(await repo.lastReply(issue)).toContain("exact window");
  await repo.say(issue, `/fixloop remember hours: ${hour}:00-${hour}:30 UTC`);

  await (await watching(repo)).pass();
  const held = world.db
    .selectFrom("effects")
    .select("state")
    .where("due_at", ">", new Date(Date.now() + 3_600_000));
  await expect.poll(() => held.execute(), PATIENCE).toEqual([{ state: "pending" }]);
  expect([messages(repo), await eventsOf(repo, "preference_applied")]).toMatchObject([[], [{ surface: "hours" }]]);

  await repo.say(issue, `/fixloop remember hours: ${hour}:00-${hour}:45 UTC`);
  expect(await repo.lastReply(issue)).toContain("operator's window holds");
  expect(messages(repo)).toHaveLength(1);
});
