import { expect, test } from "vitest";
import { CONFIG, fixWith, type Repo, VALIDATION } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ FIXLOOP_ACCOUNTS: "Maintainer" });

async function submit(repo: Repo, result: object) {
  const turn = await repo.claim();
  expect((await repo.call(turn, "result", { result })).status).toBe(200);
  await world.settle();
  return turn;
}
const order = (repo: Repo, issue: number, command: string) =>
  world.operator("POST", `/goals/${repo.name}/${issue}/commands`, { command });
const ASKING = { summary: "Unclear", reproduction: "blocked", question: "Which version?" };
const DEFECT = { title: "sub adds its arguments", reproduction: "sub(2, 2) is 4. @everyone fixes #1" };
const issuesOf = async (repo: Repo) =>
  (await repo.api("GET", "/issues?state=all")).filter((issue: any) => !issue.pull_request);

test("`diagnose` posts without asking and pushes nothing; `triage` publishes none of the agent's words", async () => {
  const repo = await world.repo();
  const [first, second] = [await repo.issue(), await repo.issue()];
  await repo.say(first, "/fixloop diagnose look at add");
  const turn = await repo.agentTurn(fixWith({}, { comment: "The sign is wrong." }));
  expect([turn.kind, turn.evidence.at(-1).text]).toEqual(["diagnose", "look at add"]);
  expect(await repo.reach(first, "commented")).toMatchObject({ route: "comment_only" });
  expect(await repo.lastReply(first)).toContain("The sign is wrong.");

  await repo.say(second, "/fixloop triage");
  await submit(repo, { summary: "Own words", comment: "Own words", reproduction: "confirmed", class: "bug" });
  expect(await repo.status(second)).toMatchObject({ stage: "triaged", route: "triage_only" });
  expect(await repo.botComments(second)).toEqual([expect.stringContaining("class `bug`, reproduction `confirmed`.")]);
  expect(await repo.ownBranches()).toEqual([]);

  await repo.say(first, "/fixloop fix");
  expect((await repo.claim()).kind).toBe("fix");
});

test("`answer` settles the question, and the next turn has it", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await repo.say(issue, "/fixloop answer too early");
  expect(await repo.lastReply(issue)).toContain("No question is open");
  await submit(repo, ASKING);
  await repo.say(issue, "/fixloop answer version 2");
  expect((await repo.claim()).evidence.at(-1)).toMatchObject({ kind: "guidance", text: "version 2" });
});

test.each([
  ["in the status comment", ASKING, "fix"],
  ["as a comment", { ...ASKING, reproduction: "missing" }, "diagnose"],
])("after a question %s, only the reporter's reply resumes the goal, and once", async (_, result, command) => {
  const repo = await world.repo();
  const issue = await repo.issue({ as: "reporter" });
  await repo.say(issue, `/fixloop ${command}`);
  await submit(repo, result);
  await repo.say(issue, "Same here", "stranger");
  expect(await repo.hasNoTurn()).toBe(true);

  await repo.comment(issue, "Version 2", "reporter");
  await repo.say(issue, "On Linux", "reporter");
  const turn = await submit(repo, { summary: "Gone", reproduction: "already_fixed" });
  expect(turn.evidence).toContainEqual(expect.objectContaining({ text: "Version 2", trust: "outsider" }));
  await repo.say(issue, "Thanks", "reporter");
  expect([await repo.hasNoTurn(), (await repo.status(issue)).turnsSpent]).toEqual([true, 2]);
});

test("one `diagnose` grants one comment, also at a gate, and a pause outlasts the reporter's reply", async () => {
  const repo = await world.repo();
  const issue = await repo.start({ as: "reporter" });
  await submit(repo, { ...ASKING, defects: [{ ...DEFECT, reproduction: "Run it." }] });
  expect(await repo.statusComment(issue)).not.toContain(DEFECT.title);
  await repo.say(issue, "/fixloop approve");
  expect(await repo.gates(issue)).toEqual(["create_issue"]);
  await submit(repo, { ...ASKING, question: "Which system?" });
  await repo.say(issue, "/fixloop diagnose");
  await submit(repo, ASKING);
  await repo.say(issue, "/fixloop pause");
  await repo.say(issue, "Version 2", "reporter");
  expect(await repo.hasNoTurn()).toBe(true);
  await repo.say(issue, "/fixloop resume");
  await submit(repo, { summary: "Post this" });
  expect(await repo.gates(issue)).toEqual(["comment", "create_issue"]);
});

test("a pause keeps the running turn's patch and publishes it only on `resume`", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await repo.agentTurn();
  const verify = await repo.claim();
  await repo.say(issue, "/fixloop pause");
  await repo.reportProven(verify);
  expect([await repo.ownBranches(), (await repo.status(issue)).stage]).toEqual([[], "paused"]);
  await repo.say(issue, "/fixloop resume");
  await repo.reach(issue, "review_wait");
});

test.each(["repository", "installation"])("the operator pauses the %s, and no comment resumes it", async (scope) => {
  const repo = await world.repo();
  const issue = await repo.start();
  const target = scope === "repository" ? repo.name : "maintainer";
  await world.operator("PUT", "/pauses", { target, paused: true });
  await repo.say(issue, "/fixloop resume");
  expect(await repo.lastReply(issue)).toContain(`paused the whole ${scope}`);
  expect(await repo.hasNoTurn()).toBe(true);
  await world.operator("PUT", "/pauses", { target, paused: false });
  expect((await repo.claim()).kind).toBe("fix");
});

test("the operator starts work, lists gates and approves, and gets the replies that a comment would", async () => {
  const repo = await world.repo({ [CONFIG]: `${VALIDATION}authority: { push: ask }\n` });
  const issue = await repo.issue();
  expect(await order(repo, issue, "fix keep it small")).toEqual({ reply: "" });
  await expect(order(repo, issue, "fxi")).rejects.toThrow("Did you mean");
  expect((await order(repo, issue, "approve")).reply).toContain("No gate is open");
  expect((await repo.fix()).evidence).toMatchObject([{ text: "keep it small" }]);
  expect(await world.operator("GET", "/gates")).toContainEqual(
    expect.objectContaining({ repository: repo.name, issue, kind: "push" }),
  );
  await order(repo, issue, "approve push");
  await repo.reach(issue, "review_wait");
  expect(await repo.botComments(issue)).toHaveLength(1);
});

test("an account that is not listed is not served", async () => {
  const repo = await world.repo({}, { owner: "others" });
  const issue = await repo.start();
  expect([await repo.hasGoal(issue), await repo.botComments(issue)]).toEqual([false, []]);
  await expect(order(repo, issue, "fix")).rejects.toThrow("does not serve");
});

test("a dry run writes nothing and shows what it would; turned off, it goes on", async () => {
  const repo = await world.repo({ [CONFIG]: `${VALIDATION}dry_run: true\n` });
  const issue = await repo.start();
  await repo.fix();
  expect((await world.writes()).filter(({ path }) => new RegExp(`${repo.name}[/.]`).test(path))).toEqual([]);
  expect(await repo.status(issue)).toMatchObject({
    wouldWrite: expect.arrayContaining([
      expect.stringContaining("would push"),
      expect.stringContaining("status comment"),
    ]),
    drafts: [{ kind: "description" }, { kind: "patch", text: expect.stringContaining("a + b") }],
  });
  await repo.push({ [CONFIG]: VALIDATION });
  await repo.reach(issue, "review_wait");
  expect(await repo.botComments(issue)).toHaveLength(1);
});

test("a gate reminds as often as the config says, and then no more", async () => {
  const repo = await world.repo({ [CONFIG]: `${VALIDATION}gates: { remind_after_hours: 0.0005, reminders: 1 }\n` });
  const issue = await repo.start();
  await submit(repo, ASKING);
  await expect.poll(() => repo.lastReply(issue)).toContain("@maintainer Fixloop still waits");
  const goals = world.db
    .selectFrom("goals")
    .select("due_at")
    .where("repository_id", "=", (await repo.api("GET", "")).id);
  expect([await goals.execute(), (await repo.botComments(issue)).length]).toEqual([[{ due_at: null }], 2]);
});

test("a defect is filed once although the reply is lost, after its goal has ended, and never again", async () => {
  const repo = await world.repo();
  const result = { summary: "Gone", reproduction: "already_fixed", defects: [DEFECT] };
  const issue = await repo.start();
  await submit(repo, result);
  expect(await repo.status(issue)).toMatchObject({ stage: "triaged", gates: [{ kind: "create_issue" }] });

  await world.control("/faults/requests", {
    method: "POST",
    path: "/issues$",
    actor: "fixloop[bot]",
    cut: true,
    when: "after",
  });
  await repo.say(issue, "/fixloop approve");
  const [filed] = await issuesOf(repo);
  expect(filed).toMatchObject({ title: DEFECT.title, user: { login: "fixloop[bot]" } });
  expect(filed.body).not.toMatch(/ @everyone fixes #1/);
  expect(await repo.statusComment(issue)).toContain(`now filed as #${filed.number}`);
  expect(await world.dump()).not.toContain("sub(2, 2)");

  await repo.start();
  await submit(repo, result);
  expect(await issuesOf(repo)).toHaveLength(3);
});

test("a defect that a closed issue describes is linked without a question, and its gate holds back no fix", async () => {
  const repo = await world.repo();
  const known = await repo.issue({ title: "Sub adds its arguments!" });
  await repo.api("PATCH", `/issues/${known}`, { state: "closed" });
  const issue = await repo.start();
  await repo.fix(fixWith({}, { defects: [DEFECT, { ...DEFECT, title: "mul divides" }] }));
  expect(await repo.reach(issue, "review_wait")).toMatchObject({ gates: [{ kind: "create_issue" }] });
  expect(await repo.statusComment(issue)).toContain(`already filed as #${known}`);
  await repo.say(issue, "/fixloop reject");
  expect(await repo.status(issue)).toMatchObject({ stage: "review_wait", gates: [] });
  expect(await issuesOf(repo)).toHaveLength(2);
});

test("a capability gap is tracked until a later turn confirms that it is fixed", async () => {
  const repo = await world.repo();
  const state = async () =>
    (await world.operator("GET", "/gaps")).find((gap: any) => gap.repository === repo.name).state;
  const issue = await repo.start();
  await submit(repo, { summary: "No way", reproduction: "blocked", gaps: [{ name: "Docker", detail: "No daemon." }] });
  expect([await state(), (await repo.status(issue)).sequel]).toEqual(["reported", { kind: "blocker" }]);
  await world.operator("POST", "/gaps/fixed", { repository: repo.name, name: "docker" });
  expect(await state()).toBe("fixed");
  await repo.say(issue, "/fixloop retry");
  const turn = await submit(repo, { summary: "Gone", reproduction: "already_fixed", gapsClosed: ["docker"] });
  expect([turn.evidence.at(-1), await state()]).toMatchObject([{ kind: "capability_gap", id: "docker" }, "confirmed"]);
});
