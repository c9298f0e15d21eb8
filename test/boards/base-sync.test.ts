import { expect, test, vi } from "vitest";
import type { Base } from "../../src/chat/base.ts";
import { syncBase } from "../../src/workflows/base/sync.ts";
import type { BaseFault } from "../chat/stand-ins/lark-base.ts";
import { fixloop } from "../support/cli.ts";
import { PATIENCE } from "../support/world.ts";
import { useBase } from "./base.ts";
import { seedRepository } from "./rows.ts";

const stage = useBase();
const { world, sync, change, names } = stage;
const goalRow = (Name: string) => stage.lark.rows("goals").find((row) => row.Name === Name);
const FINE = { problems: [], againInSeconds: null };

async function seed(goals = 2) {
  const repository = await seedRepository(world.db, "acme/app");
  const first = await repository.goal(1, "queued", { title: "First" });
  for (let number = 2; number <= goals; number++) await repository.goal(number, "stopped");
  return { repository, first };
}

test("the four tables are set up and filled; after that only a changed row is written", async () => {
  const { first } = await seed(60);
  await first.lacked("=cmd()", ' =HYPERLINK("http://x")\r\n<at user_id="all">\u202E ');
  stage.lark.longestPage = 3;
  expect(await fixloop(["base", "sync"], world.env)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^Rows written: \d+\.$/),
  });

  expect(names("goals")).toHaveLength(60);
  expect(goalRow("acme/app#2")).toMatchObject({ Stage: "stopped", Proof: "none", Turns: 0 });
  expect(goalRow("acme/app#2")).not.toHaveProperty("Cost (USD)");
  expect(names("graph edges")).toEqual(["acme/app#1 lacked =cmd()"]);
  const gap = stage.lark.rows("graph nodes").find(({ Name }) => Name === "=cmd()");
  expect(gap).toMatchObject({ Status: "reported", Detail: '=HYPERLINK("http://x")\n<at user_id="all">' });
  expect(stage.lark.table("graph nodes").fields).toContainEqual({ field_name: "Detail", type: 1 });
  const impact = await world.operator("GET", "/metrics/impact");
  expect(impact).not.toEqual([]);
  expect(stage.lark.rows("monthly impact").map(({ Current = null }) => Current)).toEqual(
    impact.map(({ current }: any) => current),
  );

  stage.lark.calls = [];
  await world.db.updateTable("goals").set({ outcome_digest: "of something that no column shows" }).execute();
  expect(await sync()).toEqual({ ...FINE, written: 0, stale: 0 });
  expect(stage.lark.calls).toEqual([]);

  await change(first.id, null);
  expect(await sync()).toMatchObject({ ...FINE, written: 1 });
  expect(stage.lark.writes()).toEqual(["POST batch_update"]);
  expect(goalRow("acme/app#1")).not.toHaveProperty("Title");
});

test("a private repository reaches the Base only if it or its account is named", async () => {
  const { first } = await seed(1);
  const mine = await (await seedRepository(world.db, "acme/named", true)).goal(1, "waiting");
  await (await seedRepository(world.db, "named/app", true)).goal(1);
  for (const name of ["acme/named-secret", "named-secret/app"]) {
    const secret = await seedRepository(world.db, name, true);
    await (await secret.goal(7)).lacked("secret tool");
    await Promise.all([first.waitsFor(secret, 7), mine.waitsFor(secret, 7)]);
  }
  expect(await sync()).toMatchObject(FINE);
  expect(names("goals")).toEqual(["acme/app#1", "acme/named#1", "named/app#1"]);
  expect(names("graph nodes")).toEqual(names("goals"));
  expect(JSON.stringify(stage.lark.tables.map(({ rows }) => [...rows]))).not.toMatch(/secret|#7/);
});

test.each(["before", "after"] as const)(
  "whichever call fails %s it takes effect, each row ends up once",
  async (when) => {
    const { first } = await seed();
    async function play(fault?: BaseFault) {
      stage.lark.reset();
      await world.db.deleteFrom("base_tables").execute();
      stage.lark.fault = fault;
      const problems = [];
      for (const title of ["One", "Two"]) {
        await change(first.id, title);
        problems.push(...(await sync()).problems);
      }
      expect(await sync()).toMatchObject(FINE);
      const tables = ["goals", "graph nodes"].map((name) =>
        stage.lark.rows(name).sort((a, b) => a.Key.localeCompare(b.Key)),
      );
      return { problems: problems.length, tables, count: stage.lark.tables.length };
    }
    await sync();
    const clean = await play();
    const { length } = stage.lark.calls;
    expect(length).toBeGreaterThan(12);
    for (let skip = 0; skip < length; skip++) {
      const code = skip % 2 === 0 ? undefined : 1255002;
      expect(await play({ call: /./, when, skip, code }), `call ${skip}`).toEqual({ ...clean, problems: 1 });
    }
  },
);

test("a create that lands after the look is not repeated, even with other cells and rows by then", async () => {
  const { repository } = await seed();
  await sync();
  const late = await repository.goal(3);
  stage.lark.fault = { call: /batch_create/, when: "late" };
  await sync();
  await change(late.id, "Changed meanwhile");
  await repository.goal(4);
  await sync();
  expect(await sync()).toMatchObject(FINE);
  expect(names("goals")).toEqual([1, 2, 3, 4].map((number) => `acme/app#${number}`));
  expect(goalRow("acme/app#3")?.Title).toBe("Changed meanwhile");
});

test("a digest advances only on what is read back", async () => {
  const { first } = await seed();
  await sync();
  await change(first.id, "Second");
  stage.lark.fault = { call: /batch_update/, when: "ignored" };
  expect((await sync()).problems).toEqual(["Fixloop goals: 1 of its rows did not read back as they were written."]);
  stage.lark.fault = { call: /batch_update/, when: "after" };
  await sync();
  expect(goalRow("acme/app#1")?.Title).toBe("Second");
  await change(first.id, "First");
  expect(await sync()).toMatchObject({ ...FINE, written: 1 });
  expect(goalRow("acme/app#1")?.Title).toBe("First");
});

test("a lost database adopts the rows that are there, and a blind app creates none twice", async () => {
  const { repository } = await seed();
  await sync();
  await world.db.deleteFrom("base_tables").execute();
  stage.lark.calls = [];
  expect(await sync()).toMatchObject(FINE);
  expect(stage.lark.writes()).toEqual([]);

  stage.lark.hides = () => true;
  await repository.goal(3);
  for (const _ of [1, 2]) expect((await sync()).problems[0]).toContain("the app must manage the Base");
  expect(names("goals")).toHaveLength(3);
});

test("people may rename a table and add to it; what they delete comes back; a field of another type is not written", async () => {
  const { first } = await seed();
  await sync();
  const goals = stage.lark.table("goals");
  goals.name = "Ours";
  goals.fields = [...goals.fields.filter(({ field_name }) => field_name !== "Risks"), { field_name: "Notes", type: 1 }];
  for (const row of goals.rows.values()) row.Notes = "Mine";
  await change(first.id, "Second");
  expect(await sync()).toMatchObject(FINE);
  expect([...goals.rows.values()]).toContainEqual(expect.objectContaining({ Title: "Second", Notes: "Mine" }));

  goals.rows.clear();
  await change(first.id, "Third");
  await sync();
  expect(goals.rows.size).toBe(1);

  stage.lark.tables = stage.lark.tables.filter((table) => table !== goals);
  await change(first.id, "Fourth");
  await sync();
  expect(names("goals")).toHaveLength(2);

  Object.assign(stage.lark.table("goals").fields[1] ?? {}, { type: 20 });
  await change(first.id, "Fifth");
  const { exitCode, stdout } = await fixloop(["base", "sync"], world.env);
  expect([exitCode, goalRow("acme/app#1")?.Title]).toEqual([1, "Fourth"]);
  expect(stdout).toContain('Fixloop goals: The field "Title" is not a text field');
});

test("a full table says so, and still takes updates", async () => {
  const { repository, first } = await seed();
  await sync();
  stage.lark.capacity = 2;
  await Promise.all([repository.goal(3), change(first.id, "Second")]);
  expect((await sync()).problems[0]).toContain("1254103: the table is full");
  expect(goalRow("acme/app#1")?.Title).toBe("Second");
  stage.lark.capacity = 3;
  expect(await sync()).toMatchObject(FINE);
  expect(names("goals")).toHaveLength(3);
});

test("no process calls Lark during a rate limit, and the command waits it out", async () => {
  await seed();
  stage.lark.fault = { call: /batch_create/, when: "before", code: 1254290 };
  expect(await sync()).toMatchObject({ problems: [], againInSeconds: 60 });
  stage.lark.calls = [];
  expect((await sync()).againInSeconds).toBeGreaterThan(0);
  expect(stage.lark.calls).toEqual([]);

  await world.db
    .updateTable("base_leases")
    .set({ until: new Date(0) })
    .execute();
  stage.lark.fault = { call: /batch_create/, when: "before", code: 99991400 };
  expect(JSON.parse((await fixloop(["base", "sync", "--json"], world.env)).stdout)).toMatchObject(FINE);
  expect(names("goals")).toHaveLength(2);
});

test("a long sync hands back between batches, and stops once another has taken over", async () => {
  await seed(110);
  const { app } = world.service;
  const slice = (clock: () => Date) => syncBase({ ...app, clock }, app.chat.base as Base, { requested: false });
  const minutePerWrite = () => new Date(60_000 * stage.lark.writes().length);
  expect(await slice(minutePerWrite)).toMatchObject({ written: 50, againInSeconds: 0 });

  let theft: Promise<unknown> | undefined;
  stage.lark.calls = [];
  const overtaken = () => {
    const rival = world.db.updateTable("base_leases").set({ holder: crypto.randomUUID() });
    if (stage.lark.calls.length > 0) theft ??= rival.execute();
    return new Date();
  };
  expect((await slice(overtaken)).problems[0]).toBe("Fixloop goals: Another sync has taken over.");
  await theft;
  expect(stage.lark.writes()).toEqual([]);
});

test("of syncs that start together, one writes", async () => {
  await seed();
  const results = await Promise.all([sync(), sync(), sync()]);
  expect(results.flatMap(({ problems }) => problems)).toEqual([]);
  expect(results.filter(({ written }) => written > 0)).toHaveLength(1);
  expect(names("goals")).toHaveLength(2);
});

test("the worker syncs a real goal unasked", async () => {
  await world.service.close();
  await world.startApp();
  const repo = await world.repo();
  const issue = await repo.issue();
  await repo.comment(issue, "/fixloop fix");
  await world.settle();
  await world.service.app.queues.wake("boards", "base");
  const status = await world.operator("GET", `/goals/${repo.name}/${issue}`);
  const row = {
    Title: status.title,
    Stage: "queued",
    Issue: status.links.issue,
    "Next action": status.nextAction.text,
  };
  await vi.waitFor(() => expect(goalRow(`${repo.name}#${issue}`)).toMatchObject(row), PATIENCE);
});
