import { mkdir, readdir, utimes } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { BATCHES_PER_SWEEP, PRUNE_BATCH, prune } from "../../src/kernel/prune.ts";
import { DAY } from "../../src/platform/clock.ts";
import { tablesOf } from "../../src/platform/storage/backup/catalogue.ts";
import { maintain } from "../../src/platform/storage/embedded/maintenance.ts";
import { sweep } from "../../src/workflows/sweep.ts";
import { pruneMirrors } from "../../src/workflows/upkeep/mirrors.ts";
import { useWorld } from "../support/world.ts";
import { goalOf } from "./support.ts";

const world = useWorld({ FIXLOOP_SWEEP_SECONDS: "3600" });
const rows = async (query: string) => (await sql.raw<any>(query).execute(world.db)).rows;

test("idle sweeps, each with a look at an open pull request, leave rows and bytes flat", async () => {
  const repo = await world.repo();
  await repo.opened();
  const isEmbedded = world.storage.settings.kind === "embedded";
  const idle = async (sweeps: number) => {
    for (let count = 1; count <= sweeps; count++) {
      await rows("update repositories set monitor_at = now() - interval '1 second'");
      await sweep(world.service.app);
      await world.settle();
      // A server has autovacuum for this.
      if (count % 10 === 0) await (isEmbedded ? maintain(world.db) : rows("vacuum"));
    }
    const counts: Record<string, number> = {};
    for (const { name } of await tablesOf(world.db))
      [{ count: counts[name] }] = await rows(`select count(*) from ${name}`);
    const [{ bytes }] = await rows(
      "select sum(pg_total_relation_size(relid))::bigint as bytes from pg_stat_user_tables",
    );
    return { counts, bytes, requests: (await world.requests()).length };
  };
  const before = await idle(40);
  const after = await idle(80);
  expect(after.requests - before.requests).toBeGreaterThanOrEqual(80);
  expect(after.counts).toEqual(before.counts);
  // A page here and there, depending on where the last vacuum fell.
  expect(after.bytes - before.bytes).toBeLessThanOrEqual(8 * 8192);
}, 180_000);

test("an ended goal keeps its history, but no patch and nothing of its leases", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await repo.agentTurn();
  await repo.claim({ waitSeconds: 20, claimId: crypto.randomUUID() });
  await repo.say(issue, "/fixloop stop");
  const status = await repo.status(issue);
  const own = `goal_id = '${(await goalOf(repo, issue)).id}'`;
  const history = () =>
    Promise.all(
      ["turns", "proposals", "grants", "events", "effects"].map((table) =>
        rows(`select * from ${table} where ${own} order by 1`),
      ),
    );
  const before = await history();
  await prune(world.db, new Date(Date.now() + 400 * DAY));
  expect([await history(), await repo.status(issue)]).toEqual([before, status]);
  expect(before[0]).toMatchObject(Array(2).fill({ plan: null, claim_id: null, notes: null }));
  expect(before[1]).toMatchObject([{ patch: null, result: null }]);
  expect(await rows("select from inbox")).toEqual([]);
});

test("old deliveries go in bounded batches; recent, pending and parked ones stay", async () => {
  const add = (id: string, days: number, rest = "", due = "null") =>
    rows(`insert into inbox (id, subject, facts, received_at, due_at)
      select ${id}, '', '{}', now() - interval '${days} days', ${due} ${rest}`);
  await Promise.all([
    add("'recent'", 7),
    add("'pending'", 40, "", "now()"),
    add("'parked'", 20),
    add("'forgotten'", 40),
  ]);
  await rows(`insert into failures (kind, key, queue, tries, faults, error, parked_at)
    select 'entry', id, 'commands', 1, 0, '', received_at from inbox where id in ('parked', 'forgotten')`);
  await add("'old-' || n", 9, `from generate_series(1, ${BATCHES_PER_SWEEP * PRUNE_BATCH}) n`);

  await prune(world.db, new Date());
  expect(await rows("select count(*) from inbox")).toEqual([{ count: 4 }]);
  await prune(world.db, new Date());
  expect((await rows("delete from inbox returning id")).map(({ id }) => id).sort()).toEqual([
    "parked",
    "pending",
    "recent",
  ]);
});

test("mirrors of idle and removed repositories go, and so do a killed process's drafts", async () => {
  const { app } = world.service;
  const folder = join(world.env.FIXLOOP_DATA_DIR as string, "mirrors");
  const ids: number[] = [];
  for (let count = 0; count < 3; count++) {
    const repo = await world.repo();
    ids.push((await goalOf(repo, await repo.start())).repository_id);
  }
  const [used = 0, idle, removed] = ids;
  const use = (id: number) => app.mirrors.of(id, () => Promise.reject()).read([], async () => {});
  await Promise.all(ids.map(use));
  await mkdir(join(folder, "drafts/scratch-left"), { recursive: true });
  const longAgo = new Date(Date.now() - 15 * DAY);
  for (const path of [`${used}.git/identity`, `${idle}.git/identity`, "drafts/scratch-left"])
    await utimes(join(folder, path), longAgo, longAgo);
  await use(used);
  await rows(`update repositories set access = 'gone' where id = ${removed}`);

  await pruneMirrors(app);
  const left = await readdir(folder);
  expect(ids.filter((id) => left.includes(`${id}.git`))).toEqual([used]);
  expect(await readdir(join(folder, "drafts"))).toEqual([]);
});
