import { sql } from "kysely";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { explainFailure, GitLimitError } from "../../src/git/git-error.ts";
import { withoutPath } from "../../src/git/store.ts";
import { Refusal, Unreachable } from "../../src/github/errors.ts";
import { addEntries, leaveNote, pendingEntries } from "../../src/kernel/inbox.ts";
import { reconsiderGoals } from "../../src/kernel/repositories.ts";
import { transact } from "../../src/kernel/transaction.ts";
import { MemoryError } from "../../src/memory/provider.ts";
import { DatabaseError } from "../../src/platform/storage/database-error.ts";
import { afterFailure, type Cause } from "../../src/policy/parking.ts";
import { handleEntries } from "../../src/workflows/inbox.ts";
import { diagnose } from "../../src/workflows/upkeep/failure.ts";
import { fixloop } from "../support/cli.ts";
import { useWorld } from "../support/world.ts";
import { breakGoal, goalOf } from "./support.ts";

const world = useWorld({ FIXLOOP_RETRY_SECONDS: "0.001", FIXLOOP_SWEEP_SECONDS: "0.3" });
const BOT = "fixloop[bot]";

const parked = () => world.operator("GET", "/parked");
const run = (statement: string) => sql.raw(statement).execute(world.db);
const anHourLater = () => run("update failures set retry_at = now() where retry_at is not null");
const noFailures = () => expect.poll(async () => (await run("select from failures")).rows).toEqual([]);
afterEach(async () => {
  vi.restoreAllMocks();
  await run("delete from failures");
});

test.each([
  ["outage", 30],
  ["refusal", 6],
  ["fault", 10],
] as [Cause, number][])("every %s counts, and work is parked at try %i", (cause, tries) => {
  let plan = afterFailure({ tries: 0, faults: 0 }, cause, new Date(0), 2000);
  while (!plan.parked) plan = afterFailure(plan, cause, new Date(0), 2000);
  expect(plan).toMatchObject({ tries, retryAt: new Date(3_600_000) });
});

test.each([
  [Object.assign(new Error("private"), { status: 502 }), "outage"],
  [new DOMException("private", "TimeoutError"), "outage"],
  [new DatabaseError({ code: "ECONNREFUSED", message: "private" }), "outage"],
  [new DatabaseError({ code: "40P01", message: "private" }), "outage"],
  [new DatabaseError({ code: "23505", message: "private" }), "fault"],
  [explainFailure("push", "fatal: Failed to connect to private"), "outage"],
  [explainFailure("push", "fatal: unable to access 'https://private/': Send failure: Broken pipe"), "outage"],
  [explainFailure("fetch", "error: RPC failed; curl 92 HTTP/2 stream 0 was not closed cleanly: private"), "outage"],
  [explainFailure("fetch", "error: cannot fork() for private: Resource temporarily unavailable"), "outage"],
  [new GitLimitError("git push took more than 600 seconds."), "outage"],
  [withoutPath(Object.assign(new Error("private"), { code: "ENOSPC", syscall: "mkdir", path: "private" })), "outage"],
  [withoutPath(Object.assign(new Error("private"), { code: "ENOSPC", syscall: "write" })), "outage"],
  [explainFailure("fetch", "fatal: not our ref private"), "fault"],
  [new MemoryError("OpenViking did not answer.", { cause: new Error("private") }), "outage"],
  [z.object({ id: z.int() }).safeParse("<html>private</html>").error, "outage"],
  [z.object({ id: z.int() }).safeParse({ id: "private" }).error, "fault"],
  [z.strictObject({}).safeParse({ private: 1 }).error, "fault"],
  [new Refusal("No."), "refusal"],
  [new TypeError("private"), "fault"],
  ["private", "fault"],
])("%s is taken for %s, and its own text is not kept", (error, cause) => {
  expect(diagnose(error, new Date())).toEqual({ cause, text: expect.not.stringContaining("private") });
});

describe("an entry", () => {
  test("with a command is not dropped for one refusal after a long outage", async () => {
    const times = { received_at: new Date(), due_at: new Date("2100-01-01") };
    await addEntries(world.db, [{ id: "tried", queue: "commands", subject: "1:1", facts: {}, ...times }]);
    await run("update inbox set attempts = 20 where id = 'tried'");
    const entries = await pendingEntries(world.db, "commands", "1:1");
    await handleEntries(world.service.app, entries, () => Promise.reject(new Unreachable("Suspended.")));
    expect((await run("delete from inbox where id = 'tried' and due_at is not null returning attempts")).rows).toEqual([
      { attempts: 21 },
    ]);
  });

  test("that always fails is parked, shown everywhere, and lets its batch through", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    const goal = await goalOf(repo, issue);
    const entry = { queue: "lifecycle", subject: `${goal.repository_id}:${issue}` } as const;
    const times = { received_at: new Date(), due_at: new Date() };
    await world.db
      .insertInto("inbox")
      .values([
        { ...entry, ...times, id: "poison", facts: sql`'null'::jsonb` },
        { ...entry, ...times, id: "healthy", facts: {} },
      ])
      .execute();
    // Taking the hint apart throws inside the work.
    await expect.poll(parked).toMatchObject([{ kind: "entry", repository: repo.name, number: issue, tries: 10 }]);
    expect((await run("select due_at, attempts from inbox where id = 'healthy'")).rows).toEqual([
      { due_at: null, attempts: 2 },
    ]);
    await repo.say(issue, "/fixloop pause");
    await repo.reach(issue, "paused");

    const [{ id }] = await parked();
    const { checks } = await world.operator("GET", `/doctor?repository=${repo.name}`);
    expect(checks).toContainEqual({ name: "parked", ok: false, detail: expect.stringContaining(`parked retry ${id}`) });
    expect((await fixloop(["parked"], world.env)).stdout).toMatch(/entry +lifecycle +\S+#1 +10 .*TypeError/);
    expect(await fixloop(["parked", "retry", "987654"], world.env)).toMatchObject({ exitCode: 1 });

    await run("update inbox set facts = '{}' where id = 'poison'");
    expect((await fixloop(["parked", "retry", String(id)], world.env)).stdout).toBe("Retried: 1");
    await world.settle();
    await noFailures();
  });

  test("that GitHub keeps refusing is parked and not lost, and can be dropped", async () => {
    const repo = await world.repo();
    await world.control("/faults/requests", { path: "/permission$", status: 422, count: "always" });
    const [kept, dropped] = [await repo.start(), await repo.start()];
    const [latest, first] = await parked();
    expect(first).toMatchObject({ queue: "commands", number: kept, tries: 6, error: expect.stringContaining("422") });
    expect(await world.operator("POST", "/parked/drop", { ids: [latest.id] })).toEqual({ count: 1 });
    await world.control("/faults", {}, "DELETE");
    await anHourLater();
    await repo.reach(kept, "queued");
    expect(await repo.hasGoal(dropped)).toBe(false);
  });

  test("that is dropped while it waits for its hourly try is not carried out", async () => {
    await run(`insert into inbox (id, queue, subject, facts, attempts, received_at, due_at)
      values ('revived', 'commands', '1:1', '{}', 6, now(), now() + interval '1 minute')`);
    await run(`insert into failures (kind, key, queue, tries, faults, error, parked_at, retry_at)
      values ('entry', 'revived', 'commands', 6, 0, '', now(), now())`);
    expect(await world.operator("POST", "/parked/drop", { ids: "all" })).toEqual({ count: 1 });
    expect((await run("select due_at from inbox where id = 'revived'")).rows).toEqual([{ due_at: null }]);
  });

  test("outlasts an outage: it is parked only after 30 tries, and comes back by itself", async () => {
    const repo = await world.repo();
    await world.control("/faults/requests", { path: "/permission$", status: 502, count: "always" });
    const issue = await repo.issue();
    await repo.comment(issue, "/fixloop fix");
    await vi.waitFor(async () => {
      await run("update inbox set due_at = now() where due_at > now()");
      await world.service.app.queues.wake("sweep", "work");
      expect(await parked()).toMatchObject([{ tries: 30 }]);
    }, 30_000);
    await world.control("/faults", {}, "DELETE");
    await anHourLater();
    await repo.reach(issue, "queued");
    await noFailures();
  });

  test("that repeats a parked one takes its place", async () => {
    for (let look = 0; look < 3; look++) {
      await transact(world.service.app, (tx) => leaveNote(tx, "reviewers", "999999"));
      await world.settle();
    }
    expect(await parked()).toMatchObject([{ repositoryId: 999999, repository: null }]);
    expect((await run("select from inbox where subject = '999999'")).rows).toHaveLength(1);
  });
});

describe("a write", () => {
  test("that always throws is parked, blocks no later one, and is made once when retried", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    const { repository_id } = await goalOf(repo, issue);
    await run(`insert into effects (key, repository_id, number, intent, state, due_at, created_at)
      values ('poison', ${repository_id}, ${issue}, '{"kind": "unknown"}', 'pending', now(), now())`);
    await repo.say(issue, "/fixloop help");
    expect(await repo.botComments(issue)).toHaveLength(2);
    expect(await parked()).toMatchObject([{ kind: "effect", tries: 10, retryAt: null }]);

    await run(`update effects set intent = '{"kind": "reply", "body": "Mended"}' where key = 'poison'`);
    await world.operator("POST", "/parked/retry", { ids: "all" });
    expect((await repo.botComments(issue)).filter((body) => body.includes("Mended"))).toHaveLength(1);
    await noFailures();
  });

  test("that is refused with nobody to tell is parked at once", async () => {
    const repo = await world.repo();
    await world.control("/faults/requests", { method: "POST", actor: BOT, path: "/comments$", status: 422 });
    await repo.say(await repo.issue(), "/fixloop help");
    expect(await parked()).toMatchObject([{ tries: 1, error: expect.stringMatching(/^The reply failed: .*422/) }]);
  });

  test("never fails for good over git's outage", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn();
    await world.control("/faults/requests", { path: "git-receive-pack$", cut: true, count: "always" });
    await repo.verifyTurn();
    const hurry = async () => {
      await run("update effects set due_at = now() where state = 'pending' and lock_id is null");
      await world.service.app.queues.wake("sweep", "work");
    };
    await expect
      .poll(async () => (await run("update failures set tries = 28 where faults = 0")).numAffectedRows)
      .toBe(1n);
    await expect.poll(() => hurry().then(parked)).toMatchObject([{ kind: "effect" }]);
    expect(await repo.gates(issue)).toEqual([]);
    expect(await world.operator("POST", "/parked/drop", { ids: "all" })).toEqual({ count: 0 });
    await world.control("/faults", {}, "DELETE");
    await expect.poll(() => hurry().then(() => repo.status(issue))).toMatchObject({ stage: "review_wait" });
    await noFailures();
  });

  test("of a goal that cannot advance runs out of tries too", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn();
    await world.control("/faults/requests", {
      path: "/pulls$",
      method: "POST",
      status: 429,
      headers: { "retry-after": "2" },
    });
    await repo.verifyTurn();
    await expect
      .poll(
        async () =>
          (await run("select from effects where key like 'pull%' and attempts = 1 and state = 'pending'")).rows,
      )
      .toHaveLength(1);
    const mend = await breakGoal(repo, issue);
    await expect.poll(async () => (await parked()).map(({ kind }: any) => kind).sort()).toEqual(["effect", "goal"]);
    await mend();
    await world.operator("POST", "/parked/retry", { ids: "all" });
    await repo.reach(issue, "review_wait");
    await noFailures();
  });
});

test("a goal that cannot advance is parked, and neither dispatch nor a claim waits behind it", async () => {
  const repo = await world.repo();
  const [broken, healthy] = [await repo.start(), await repo.start()];
  const mend = await breakGoal(repo, broken);
  const { id, repository_id } = await goalOf(repo, healthy);
  await run(`update goals set stage = 'waiting', outcome_digest = null where id = '${id}'`);
  await transact(world.service.app, (tx) => reconsiderGoals(tx, repository_id));

  await expect.poll(parked).toMatchObject([{ kind: "goal", queue: "dispatch", number: broken, tries: 10 }]);
  expect((await goalOf(repo, healthy)).stage).toBe("queued");
  expect((await repo.claim()).issue.number).toBe(healthy);
  await mend();
  await anHourLater();
  await noFailures();
  expect((await repo.claim()).issue.number).toBe(broken);
});

test("a goal that throws in a claim is passed over and parked", async () => {
  const repo = await world.repo();
  const [broken, healthy] = [await repo.start(), await repo.start()];
  const mend = await breakGoal(repo, broken);
  expect((await repo.claim()).issue.number).toBe(healthy);
  await expect.poll(parked).toMatchObject([{ kind: "goal", number: broken }]);
  await mend();
  await world.operator("POST", "/parked/retry", { ids: "all" });
  expect((await repo.claim()).issue.number).toBe(broken);
  await noFailures();
});

test("a goal that throws keeps neither a periodic look nor a merge's news from the others", async () => {
  const repo = await world.repo();
  const broken = await repo.start();
  const pull = await repo.pullRequest();
  const waiters = [await repo.issue(), await repo.issue(), await repo.issue()] as const;
  for (const issue of waiters) await repo.say(issue, `/fixloop fix after #${pull}`);
  const mends = [await breakGoal(repo, broken), await breakGoal(repo, waiters[0]), await breakGoal(repo, waiters[2])];
  await world.control("/faults/deliveries", { effect: "lose", count: "always" });
  await repo.api("PATCH", `/issues/${broken}`, { state: "closed" });
  await run(`update subjects set facts = facts || '{"updatedAt": "2000-01-01T00:00:00Z"}' where number = ${broken}`);
  await repo.merge(pull);
  await run(`update repositories set monitor_at = now() where full_name = '${repo.name}'`);
  await expect.poll(async () => (await goalOf(repo, waiters[1])).stage).toBe("queued");
  for (const mend of mends) await mend();
});
