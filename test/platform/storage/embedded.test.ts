import fs from "node:fs";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { sql } from "kysely";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { lockDirectory } from "../../../src/platform/storage/embedded/directory-lock.ts";
import { openStorage } from "../../../src/platform/storage/storage.ts";
import { freshEmbedded } from "../../support/storage.ts";
import { latch, recordingLog } from "./deployments.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

async function open() {
  const { settings, remove } = await freshEmbedded();
  const { log, lines } = recordingLog();
  const storage = await openStorage(settings, log);
  onTestFinished(() => storage.close().finally(remove));
  await sql`create table scratch (note text)`.execute(storage.db);
  return { ...storage, lines, directory: settings.directory };
}

test("every commit flushes the write-ahead log, though jobs do not", async () => {
  const { db, queues, directory } = await open();
  const wal = join(directory, "postgres/pg_wal");
  const segments = await Promise.all((await readdir(wal)).map(async (file) => (await stat(join(wal, file))).ino));
  const fsync = fs.fsyncSync;
  let flushes = 0;
  vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => {
    if (segments.includes(fs.fstatSync(descriptor).ino)) flushes += 1;
    fsync(descriptor);
  });
  await queues.wake("commands", "first");
  for (let commit = 0; commit < 10; commit++) {
    flushes = 0;
    await queues.wake("commands", `${commit}`);
    expect(flushes).toBe(0);
    await sql`insert into scratch values ('a')`.execute(db);
    expect(flushes).toBeGreaterThan(0);
  }
});

test("once the disk fails to flush, nothing more is acknowledged", async () => {
  const { db, queues } = await open();
  const fsync = vi.spyOn(fs, "fsyncSync").mockImplementation(() => {
    throw Object.assign(new Error("I/O error"), { code: "EIO" });
  });
  await expect(sql`insert into scratch values (${"a"})`.execute(db)).rejects.toThrow(/could not fsync/);
  fsync.mockRestore();
  await expect(sql`insert into scratch values ('b')`.execute(db)).rejects.toThrow(/Restart/);
  await expect(queues.ping()).rejects.toThrow(/Restart/);
});

test("a worker whose backend refuses it pauses between attempts, and logs once", async () => {
  const { queues, lines } = await open();
  const started = latch();
  const finish = latch();
  await queues.wake("commands", "1");
  queues.work(
    "commands",
    async () => {
      started.open();
      await finish.opened;
    },
    1,
  );
  await started.opened;
  const query = vi.spyOn(PGlite.prototype, "query").mockRejectedValue(new Error("Refused"));
  finish.open();
  await expect.poll(() => lines).toHaveLength(1);
  await sleep(300);
  expect(query.mock.calls.length).toBeLessThan(10);
  expect(lines).toHaveLength(1);
  query.mockRestore();
});

test("worn tables are vacuumed and analyzed, and a long log is checkpointed", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const { db, lines } = await open();
  const state = async () =>
    (
      await sql<any>`select vacuum_count, analyze_count, redo_lsn::text
        from pg_stat_user_tables, pg_control_checkpoint() where relname = 'scratch'`.execute(db)
    ).rows[0];
  const before = await state();
  await sql`insert into scratch select repeat('x', 1900) from generate_series(1, 18000); delete from scratch`.execute(
    db,
  );
  vi.advanceTimersByTime(60_000);
  await expect.poll(async () => (await state()).redo_lsn).not.toBe(before.redo_lsn);
  expect(await state()).toMatchObject({ vacuum_count: 1, analyze_count: 1 });
  expect(lines).toEqual([]);
});

test("a transaction that waits for a query outside itself fails instead of hanging", async () => {
  const { db } = await open();
  const waiting = latch();
  const stuck = db.transaction().execute(async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    setImmediate(waiting.open);
    await sql`select`.execute(db);
  });
  await waiting.opened;
  vi.advanceTimersByTime(30_000);
  await expect(stuck).rejects.toThrow(/outside itself/);
  expect((await sql`select 1 as one`.execute(db)).rows).toEqual([{ one: 1 }]);
});

test("a stream of queries lets timers run, and finished jobs leave no rows", async () => {
  const { db, queues } = await open();
  let fired = false;
  setTimeout(() => (fired = true), 1);
  for (let query = 0; query < 1000 && !fired; query++) await sql`select`.execute(db);
  expect(fired).toBe(true);

  await Promise.all([queues.wake("commands", "fails"), queues.wake("commands", "passes", 1)]);
  queues.work("commands", async (subject) => expect(subject).toBe("passes"), 1);
  const leftovers = sql`select from bullmq.job union all select from bullmq.dedup union all select from bullmq.dedup_next`;
  await expect.poll(async () => (await leftovers.execute(db)).rows).toEqual([]);
});

describe.each([
  ["short", "data"],
  ["long", join("ü".repeat(100), "x".repeat(200))],
])("the lock of a directory with a %s path", (_length, name) => {
  test("admits one of many claimants, and another after it", async () => {
    const parent = await mkdtemp(join(tmpdir(), "fixloop-test-"));
    onTestFinished(() => rm(parent, { recursive: true }));
    const directory = join(parent, name);
    const claims = await Promise.allSettled(Array.from({ length: 6 }, () => lockDirectory(directory)));
    const unlocks = claims.flatMap((claim) => (claim.status === "fulfilled" ? [claim.value.unlock] : []));
    expect(unlocks).toHaveLength(1);
    await unlocks[0]?.();
    await (await lockDirectory(directory)).unlock();
    expect(await readdir(join(directory, "lock"))).toEqual([]);
  });
});
