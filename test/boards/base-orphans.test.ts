import { expect, test } from "vitest";
import { fixloop } from "../support/cli.ts";
import { useBase } from "./base.ts";
import { seedRepository } from "./rows.ts";

const stage = useBase();
const { world, sync, names } = stage;
const remove = () => world.operator("DELETE", "/base/orphans");

/** Two repositories in the Base, of which one has then become private. */
async function seed() {
  await (await seedRepository(world.db, "acme/app")).goal(1);
  const closing = await seedRepository(world.db, "acme/closing");
  await closing.goal(1);
  await sync();
  const setPrivate = (value: boolean) =>
    world.db.updateTable("repositories").set({ private: value }).where("id", "=", closing.id).execute();
  await setPrivate(true);
  stage.lark.calls = [];
  return setPrivate;
}

test("orphans are previewed, and removed only on request; other people's rows stay", async () => {
  await seed();
  const { rows } = stage.lark.table("goals");
  rows.set("recCopy", { ...stage.lark.rows("goals").find(({ Name }) => Name === "acme/app#1") });
  rows.set("recNote", { Name: "a note" }).set("recOther", { Name: "another server's", Key: "unknown" });
  stage.lark.longestPage = 4;
  expect((await sync()).stale).toBe(2);
  const { stdout } = await fixloop(["base", "orphans"], world.env);
  expect(stdout).toMatch(/Fixloop goals +acme\/closing#1 +stale +no\nFixloop goals +acme\/app#1 +duplicate +no\n/);
  expect(stage.lark.writes()).toEqual([]);

  const removal = JSON.parse((await fixloop(["base", "orphans", "--remove", "--json"], world.env)).stdout);
  expect(new Set(removal.orphans.map(({ removed }: any) => removed))).toEqual(new Set([true]));
  expect(names("goals")).toEqual(["a note", "acme/app#1", "another server's"]);
  expect(rows.has("recCopy")).toBe(false);
  expect(JSON.stringify(stage.lark.tables.map(({ rows }) => [...rows]))).not.toContain("closing");
  expect(await sync()).toMatchObject({ written: 0, stale: 0 });
  expect((await fixloop(["base", "orphans"], world.env)).stdout).toBe("No orphans.");
});

const isKept = ({ Name }: any) => Name === "acme/app#1";

test.each([
  ["is empty", { hides: () => true }, "withholds records"],
  ["hides a row", { hides: isKept }, "withholds records"],
  ["falls short of its total", { skips: isKept }, "incomplete"],
  [
    "fails on its second page",
    { longestPage: 1, fault: { call: /search/, when: "before", skip: 1, code: 1254607 } },
    "1254607",
  ],
])("a listing that %s removes and forgets nothing", async (_, trouble, problem) => {
  await seed();
  Object.assign(stage.lark, trouble);
  expect((await remove()).problems[0]).toMatch(new RegExp(`^Fixloop goals: .*${problem}`));
  expect(names("goals")).toHaveLength(2);
  const known = world.db.selectFrom("base_rows").select("key").where("table_name", "=", "Fixloop goals");
  expect(await known.execute()).toHaveLength(2);
});

test.each(["before", "after", "ignored"] as const)(
  "a removal that fails (%s) leaves no row lost or doubled",
  async (when) => {
    const setPrivate = await seed();
    stage.lark.fault = { call: /batch_delete/, when };
    const { problems, orphans } = await remove();
    expect([problems.length, orphans[0].removed]).toEqual([1, false]);
    await setPrivate(false);
    await sync();
    expect(names("goals")).toEqual(["acme/app#1", "acme/closing#1"]);
  },
);

test("after a removal, the next sync brings back the rows that people deleted", async () => {
  await seed();
  stage.lark.table("goals").rows.clear();
  expect((await remove()).problems).toEqual([]);
  await sync();
  expect(names("goals")).toEqual(["acme/app#1"]);
});
