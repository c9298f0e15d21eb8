import { rm } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { useWorld } from "../support/world.ts";

const world = useWorld();
const BOT = "fixloop[bot]";

test("tokens that expire during a turn lose no work, and the agent does not run again", async () => {
  const repo = await world.repo({}, { isPrivate: true });
  const issue = await repo.start();
  await repo.agentTurn();
  const turn = await repo.claim();
  await world.settle();
  await world.control("/tokens/expire");
  await rm(join(world.env.FIXLOOP_DATA_DIR as string, "mirrors"), { recursive: true, maxRetries: 5 });
  await repo.reportProven(turn);

  expect((await repo.reach(issue, "review_wait")).turnsSpent).toBe(1);
  expect((await world.requests()).some(({ status }) => status === 401)).toBe(true);
});

describe.each([
  ["a 502 before it takes effect", { when: "before", status: 502 }],
  ["a 502 after it took effect", { when: "after", status: 502 }],
  ["a connection cut after it took effect", { when: "after", cut: true }],
])("a write that meets %s", (_, fault) => {
  test("is made exactly once", async () => {
    const repo = await world.repo();
    const fail = (path: string) => world.control("/faults/requests", { method: "POST", actor: BOT, path, ...fault });
    await fail("/comments$");
    const issue = await repo.start();
    await fail("/comments$");
    await repo.say(issue, "/fixloop help");
    await Promise.all([fail("git-receive-pack$"), fail("/pulls$")]);
    await repo.fix();

    expect((await repo.reach(issue, "review_wait")).turnsSpent).toBe(1);
    expect(await repo.botComments(issue)).toHaveLength(2);
    expect(await repo.pulls()).toHaveLength(1);
    expect(await repo.ownBranches()).toHaveLength(1);
    const writes = (await world.writes()).filter(
      ({ path }) => path.includes(`/${repo.name}/`) || path.includes(`/${repo.name}.git`),
    );
    expect(writes.filter(({ status }) => status === 502 || status === 0)).toHaveLength(4);
    expect(writes.filter(({ path }) => path.endsWith("/pulls"))).toHaveLength(fault.when === "after" ? 1 : 2);
  });
});

test("a copied marker does not pass for the App's own comment", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  const [, own] = await repo.api("GET", `/issues/${issue}/comments`);
  await repo.api("DELETE", `/issues/comments/${own.id}`);
  const copy = await repo.comment(issue, own.body, "stranger");
  await world.control("/faults/requests", { method: "POST", actor: BOT, path: "/comments$", status: 502 });
  await repo.say(issue, "/fixloop stop");
  expect(await repo.statusComment(issue)).toContain("Stopped");
  expect((await repo.api("GET", `/issues/comments/${copy.id}`)).body).toBe(own.body);
});

test("a refused write opens a gate with GitHub's reason, and is retried without the agent", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await world.control("/faults/requests", {
    method: "POST",
    path: "/pulls$",
    status: 403,
    body: { message: "Not today" },
  });
  await repo.fix();
  expect(await repo.statusComment(issue)).toContain("403: Not today");
  await repo.say(issue, "/fixloop retry");
  expect((await repo.reach(issue, "review_wait")).turnsSpent).toBe(1);
});

test("a command and a claim wait out GitHub's failures, which cost no attempt", async () => {
  const repo = await world.repo();
  await world.control("/faults/requests", { path: "/permission$", status: 429, headers: { "retry-after": "1" } });
  await world.control("/faults/requests", { path: "/graphql$", status: 502, count: 2 });
  const issue = await repo.start();
  await world.control("/faults/requests", { path: "/access_tokens$", status: 503, count: 4 });
  expect((await repo.claim()).lease.fence).toBe(5);
  expect(await repo.status(issue)).toMatchObject({ stage: "working", turnsSpent: 0 });
});

test("an outage outlasts the patience with a turn that cannot be briefed, and opens no gate", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await world.settle();
  const { id } = await repo.api("GET", "");
  await world.db.updateTable("tasks").set({ fence: 20 }).where("repository_id", "=", id).execute();
  const timeout = new DOMException("No answer", "TimeoutError");
  vi.spyOn(world.service.app.github, "query").mockRejectedValueOnce(timeout);
  const body = { waitSeconds: 0 };
  expect((await world.agentApi(repo.token, "/turns/claim", body).finally(() => vi.restoreAllMocks())).status).toBe(204);
  const turns = world.db.selectFrom("turns").innerJoin("tasks", "tasks.id", "task_id").select("turns.state");
  expect(await turns.where("repository_id", "=", id).execute()).toEqual([{ state: "void" }]);
  expect(await repo.status(issue)).toMatchObject({ stage: "waiting", turnsSpent: 0 });
});

test("a command that was acknowledged just before a stop of the App still runs", async () => {
  const repo = await world.repo();
  const issue = await repo.issue();
  await world.service.close();
  await world.startApp({ server: true, workers: false });
  await repo.comment(issue, "/fixloop fix");
  await world.simulator.idle();
  await world.service.close();
  await world.startApp();
  expect(await repo.statusComment(issue)).toContain("Queued");
});

test("a merge whose webhooks were all lost is noticed by the sweep", async () => {
  const repo = await world.repo();
  const { issue, pull } = await repo.opened();
  const next = await repo.issue();
  await repo.say(next, `/fixloop fix after #${pull}`);
  await world.control("/faults/deliveries", { effect: "lose", count: "always" });
  await repo.merge(pull);
  await world.settle();
  expect((await repo.status(issue)).stage).toBe("review_wait");

  await world.db
    .updateTable("repositories")
    .set({ monitor_at: new Date(0) })
    .execute();
  await repo.reach(issue, "merged");
  await repo.reach(next, "queued");
});

test("writes are spaced as the operator sets", async () => {
  const repo = await world.repo();
  const issues = [await repo.issue(), await repo.issue(), await repo.issue()];
  const { timers } = world.service.app;
  timers.writeIntervalMs = 300;
  const started = Date.now();
  await Promise.all(issues.map((issue) => repo.comment(issue, "/fixloop help")));
  await world.settle();
  timers.writeIntervalMs = 0;
  expect(Date.now() - started).toBeGreaterThanOrEqual(600);
  for (const issue of issues) expect(await repo.botComments(issue)).toHaveLength(1);
});
