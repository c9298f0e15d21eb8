import { describe, expect, test, vi } from "vitest";
import { ApiBudget } from "../../src/github/api-budget.ts";
import { RateLimited } from "../../src/github/errors.ts";
import { addEntries } from "../../src/kernel/inbox.ts";
import { gatheringTimes } from "../../src/policy/lifecycle/gathering.ts";
import { sweep } from "../../src/workflows/sweep.ts";
import { CHECK_TIMERS, green } from "../support/lifecycle.ts";
import type { Repo } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ ...CHECK_TIMERS, FIXLOOP_SWEEP_SECONDS: "0.2" });

const monitorNow = () =>
  world.db
    .updateTable("repositories")
    .set({ monitor_at: new Date(0) })
    .execute();
const asApp = async (route: string, parameters: object) =>
  (await (await world.service.app.github.probot.auth()).request(route, { ...parameters })).data;
const installationOf = async ({ name }: Repo) => ({
  installation_id: (await asApp(`GET /repos/${name}/installation`, {})).id,
});

async function mutate(name: string, input: string) {
  const query = `mutation { ${name}(input: { ${input} }) { clientMutationId } }`;
  const reply = await fetch(`${world.simulator.url}/api/graphql`, {
    method: "POST",
    headers: { authorization: "token maintainer" },
    body: JSON.stringify({ query }),
  });
  expect(await reply.json()).not.toHaveProperty("errors");
}

describe("lost and early webhooks", () => {
  test("the sweep leaves a hint alone for as long as the receiver may be gathering it", async () => {
    const { app } = world.service;
    const received_at = new Date(Date.now() + 60_000);
    const entry = (id: string, queue: "lifecycle" | "commands", facts = {}) =>
      ({ id, queue, subject: `1:${id}`, facts, received_at, due_at: received_at }) as const;
    await addEntries(world.db, [
      entry("hint", "lifecycle"),
      entry("note:own", "lifecycle"),
      entry("order", "commands"),
      entry("merge", "lifecycle", { action: "closed" }),
    ]);
    const wokenAfter = async (ms: number) => {
      const wake = vi.fn(async () => {});
      await sweep({ ...app, queues: { wake } as any, clock: () => new Date(received_at.getTime() + ms) });
      return wake.mock.calls.map(([, subject]: any) => subject).filter((subject) => subject.startsWith("1:"));
    };
    const { longestMs } = gatheringTimes(app.timers);
    expect((await wokenAfter(longestMs - 1)).sort()).toEqual(["1:merge", "1:note:own", "1:order"]);
    expect((await wokenAfter(longestMs)).sort()).toEqual(["1:hint", "1:merge", "1:note:own", "1:order"]);
    await world.db.deleteFrom("inbox").where("received_at", "=", received_at).execute();
  });

  test("a command typed while the App was down still runs, once", async () => {
    const repo = await world.repo();
    const issue = await repo.issue();
    await world.service.close();
    await repo.comment(issue, "/fixloop fix");
    await world.simulator.idle();
    await world.startApp();
    await repo.reach(issue, "queued");
    expect(await repo.botComments(issue)).toHaveLength(1);
  });

  test("a failure and a conflict whose webhooks were never sent are noticed, and an idle look writes nothing", async () => {
    const repo = await world.repo();
    const { issue, pull } = await green(repo);
    await world.settle();
    const [writes, reads] = [await world.writes(), (await world.requests()).length];
    await monitorNow();
    await expect
      .poll(async () => (await world.requests()).slice(reads).some(({ path }) => path.endsWith("graphql")))
      .toBe(true);
    await world.settle();
    expect(await world.writes()).toEqual(writes);

    await world.control("/faults/deliveries", { effect: "lose", count: "always" });
    await repo.check(pull, "lint", "failure");
    await monitorNow();
    await repo.reach(issue, "ci_failed");
    await repo.push({ "src/add.js": "exports.add = () => 0;\n" });
    await monitorNow();
    await repo.reach(issue, "conflicted");
  });

  test("a read that lags behind its webhook is made again", async () => {
    const repo = await world.repo();
    const { issue, pull } = await green(repo);
    const { github } = world.service.app;
    const query = vi.spyOn(github, "query");
    await world.operator("GET", `/explanations/${repo.name}/${pull}`);
    const stale = await query.mock.results.at(-1)?.value;
    query.mockResolvedValueOnce(stale).mockResolvedValueOnce(stale);
    await repo.check(pull, "lint", "failure");
    await repo.reach(issue, "ci_failed").finally(() => query.mockRestore());
  });

  test("a conflict that GitHub has not yet worked out is asked about again", async () => {
    const repo = await world.repo();
    const { issue } = await green(repo);
    await world.control("/faults/mergeability", { unknownReads: 3 });
    await repo.push({ "src/add.js": "exports.add = () => 0;\n" });
    await repo.reach(issue, "conflicted");
  });
});

test("a nearly empty API budget is kept for commands, and an empty one is waited out without a refused call", async () => {
  const repo = await world.repo({}, { owner: "limited" });
  const { issue, pull } = await green(repo);
  await world.settle();
  const before = (await world.requests()).length;
  await world.control("/rate-limits", { graphql: { limit: 20, windowSeconds: 6 } });
  const explain = () => world.operator("GET", `/explanations/${repo.name}/${pull}`);
  while ((await world.db.selectFrom("api_limits").selectAll().execute()).length === 0) await explain();

  await repo.check(pull, "lint", "failure");
  const other = await repo.issue();
  await repo.comment(other, "/fixloop fix");
  await repo.reach(other, "queued");
  expect((await repo.status(issue)).stage).not.toBe("ci_failed");

  await expect.poll(() => explain().catch(() => "waiting")).toBe("waiting");
  const last = await repo.issue();
  await repo.comment(last, "/fixloop fix");
  await repo.reach(last, "queued");
  await repo.reach(issue, "ci_failed");
  await world.control("/rate-limits", {}, "DELETE");
  expect(world.logs.filter((line) => /rate limit/i.test(line))).toEqual([]);
  expect((await world.requests()).slice(before).filter(({ status }) => status >= 400)).toEqual([]);
});

test("a rate limit holds at once in the process that met it, and in another after a tenth of a second", async () => {
  let now = Date.now();
  const [own, other] = [0, 1].map(() => new ApiBudget({ db: world.db, clock: () => new Date(now) }));
  const admitted = () =>
    Promise.all(
      [own, other].map((budget) =>
        budget.admit(404, "rest").then(
          () => true,
          () => false,
        ),
      ),
    );
  expect(await admitted()).toEqual([true, true]);
  await own.noteFailure(404, "rest", new RateLimited(150));
  expect(await admitted()).toEqual([false, true]);
  now += 100;
  expect(await admitted()).toEqual([false, false]);
  now += 50;
  expect(await admitted()).toEqual([true, true]);
});

describe("GitHub's own blocked-by links", () => {
  const link = async (repo: Repo, issue: number, home: Repo, blocker: number) => {
    const { id } = await home.api("GET", `/issues/${blocker}`);
    await repo.api("POST", `/issues/${issue}/dependencies/blocked_by`, { issue_id: id });
    return id;
  };

  test("hold the work until the blocker, in any repository, is completed", async () => {
    const [repo, other] = [await world.repo(), await world.repo()];
    const [issue, blocker] = [await repo.issue(), await other.issue()];
    await link(repo, issue, other, blocker);
    await repo.say(issue, "/fixloop fix");
    expect(await repo.statusComment(issue)).toContain(`Waiting for ${other.name}#${blocker} to be completed`);
    await other.api("PATCH", `/issues/${blocker}`, { state: "closed", state_reason: "completed" });
    await repo.reach(issue, "queued");
  });

  test("count when added later, even unannounced, and no longer once removed", async () => {
    const repo = await world.repo();
    const [issue, blocker] = [await repo.start(), await repo.issue()];
    await world.control("/faults/deliveries", { effect: "lose", event: "issue_dependencies", count: 2 });
    const id = await link(repo, issue, repo, blocker);
    expect(await repo.hasNoTurn()).toBe(true);
    await repo.api("DELETE", `/issues/${issue}/dependencies/blocked_by/${id}`);
    expect(await repo.reach(issue, "queued")).toMatchObject({ turnsSpent: 0 });
  });

  test("ask when they close a cycle", async () => {
    const repo = await world.repo();
    const [first, second] = [await repo.start(), await repo.issue()];
    await repo.say(second, `/fixloop fix after #${first}`);
    await link(repo, first, repo, second);
    expect(await repo.statusComment(first)).toContain("itself waits for it");
  });
});

describe("repositories, issues and installations that change", () => {
  test("an archived repository pauses its goals, and they go on once it is unarchived", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn();
    await repo.api("PATCH", "", { archived: true });
    expect((await repo.reach(issue, "waiting")).reasons).toEqual(["The repository is archived."]);
    expect(await repo.hasNoTurn()).toBe(true);
    await repo.api("PATCH", "", { archived: false });
    await repo.verifyTurn();
    expect((await repo.reach(issue, "review_wait")).turnsSpent).toBe(1);
  });

  test("so does a suspended installation, and what happened meanwhile is caught up with", async () => {
    const repo = await world.repo({}, { owner: "suspended", isPrivate: true });
    const { issue, pull } = await green(repo);
    const next = await repo.issue();
    await repo.say(next, `/fixloop fix after #${pull}`);
    const installation = await installationOf(repo);
    await asApp("PUT /app/installations/{installation_id}/suspended", installation);
    expect((await repo.reach(issue, "waiting")).reasons).toEqual([expect.stringContaining("suspended")]);
    await repo.merge(pull);
    await asApp("DELETE /app/installations/{installation_id}/suspended", installation);
    await repo.reach(next, "queued");
    expect(await repo.statusComment(issue)).toContain("Merged");
  });

  test.each([
    ["deleted", (repo: Repo) => repo.api("DELETE", "")],
    [
      "uninstalled",
      async (repo: Repo) => asApp("DELETE /app/installations/{installation_id}", await installationOf(repo)),
    ],
  ])(
    "a repository that is %s ends its goals, erases their patches, and opens a gate for those that waited",
    async (owner, remove) => {
      const [repo, other] = [await world.repo({}, { owner }), await world.repo()];
      const [issue, waiter] = [await repo.start(), await other.issue()];
      await repo.agentTurn({
        files: { "test/a.test.js": `// patch of ${owner}\n` },
        result: { reproduction: "confirmed", scope: "bounded", summary: "Fix" },
      });
      await other.say(waiter, `/fixloop fix after ${repo.name}#${issue}`);
      await remove(repo);
      await repo.reach(issue, "closed");
      expect((await other.reach(waiter, "needs_decision")).gates).toMatchObject([{ kind: "dependency" }]);
      await world.settle();
      expect(await world.dump()).not.toContain(`patch of ${owner}`);
    },
  );

  test("a transferred repository carries on under its new owner", async () => {
    const [repo] = [await world.repo(), await world.repo({}, { owner: "heirs" })];
    const issue = await repo.start();
    await repo.agentTurn();
    await repo.api("POST", "/transfer", { new_owner: "heirs" });
    repo.name = repo.name.replace("maintainer", "heirs");
    await repo.verifyTurn();
    await repo.reach(issue, "review_wait");
  });

  test.each(["deleted", "transferred"])("an issue that is %s ends its goal", async (fate) => {
    const [repo, other] = [await world.repo(), await world.repo()];
    const issue = await repo.start();
    const issueId = `issueId: "${(await repo.api("GET", `/issues/${issue}`)).node_id}"`;
    if (fate === "deleted") await mutate("deleteIssue", issueId);
    else await mutate("transferIssue", `${issueId}, repositoryId: "${(await other.api("GET", "")).node_id}"`);
    expect((await repo.reach(issue, "closed")).reasons).toEqual(["The issue was deleted or transferred."]);
    expect(await repo.hasNoTurn()).toBe(true);
  });
});
