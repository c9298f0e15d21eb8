import { mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { type Kysely, sql } from "kysely";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { migrations } from "../../migrations/index.ts";
import { readStoredCredentials, storeCredentials } from "../../src/platform/credentials.ts";
import { readSettings } from "../../src/platform/settings.ts";
import { readBackup, writeBackup } from "../../src/platform/storage/backup/file.ts";
import { loadBackup, requireKnownMigrations } from "../../src/platform/storage/backup/load.ts";
import { snapshot } from "../../src/platform/storage/backup/snapshot.ts";
import { withSession } from "../../src/platform/storage/backup/source.ts";
import { MIGRATION_NAMES, migrateInTransaction } from "../../src/platform/storage/migrate.ts";
import { describeBoth } from "../platform/storage/deployments.ts";
import { daemon, fixloop } from "../support/cli.ts";
import { type FreshStorage, freshEmbedded, freshStorage } from "../support/storage.ts";
import { envFor, fillWithSamples, startWorld } from "./support.ts";

let folder: string;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "fixloop-backup-"));
});
afterAll(() => rm(folder, { recursive: true }));

const HEADER = { createdAt: new Date().toISOString(), credentials: {} };
const save = (file: string, lines: AsyncIterable<string>) =>
  writeBackup(file, HEADER, lines, new AbortController().signal);
const load = (db: Kysely<any>, file: string) =>
  readBackup(file, (backup) => {
    requireKnownMigrations(backup);
    return loadBackup(db, backup, async () => {});
  });
const rows = async (db: Kysely<any>, query: string) => (await sql.raw<any>(query).execute(db)).rows;

async function wipe(db: Kysely<any>) {
  await rows(db, "drop schema public cascade");
  await rows(db, "create schema public");
}

/** Every table's rows and every constraint, read without the backup's own code. */
async function contents(db: Kysely<any>) {
  const all: Record<string, unknown> = {
    constraints: await rows(
      db,
      "select conname from pg_constraint where connamespace = 'public'::regnamespace and contype <> 'n' order by 1",
    ),
  };
  for (const { tablename } of await rows(
    db,
    "select tablename from pg_tables where schemaname = 'public' and tablename !~ '^kysely'",
  ))
    all[tablename] = (await rows(db, `select t::text from "${tablename}" t`)).map(({ t }) => t).sort();
  return all;
}

async function use(fresh: () => Promise<FreshStorage>, names = MIGRATION_NAMES) {
  const storage = await fresh();
  onTestFinished(storage.remove);
  await fillWithSamples(storage, names);
  return storage.settings;
}

const ODD_TABLES = [
  `create table a_child (id bigint generated always as identity primary key, parent text, twin bigint references a_child,
    "odd ""name" text, bytes bytea, doc jsonb, money numeric, ratio float8, at timestamptz, tags text[],
    words tsvector generated always as (to_tsvector('english', parent)) stored)`,
  "create table z_parent (name text primary key, favourite bigint references a_child)",
  "alter table a_child add foreign key (parent) references z_parent",
  "insert into z_parent values ('seeded')",
];
const ODD_ROWS = String.raw`insert into a_child (parent, twin, "odd ""name", bytes, doc, money, ratio, at, tags) values
  ('seeded', 2, E'rounding \\ \n\r\t " '' \u2028 😀', '\x00ff0a', 'null', 12345678901234567890.10, 0.1::float8 + 0.2, '2027-01-02 03:04:05.678901+02', '{"a,b",NULL,""}'),
  (null, null, '', decode(repeat('00ff', 2600000), 'hex'), '{"n": 9007199254740993}', 'NaN', '-Infinity', 'infinity', '{}'),
  (null, 1, null, '', '"text"', null, null, null, null), (null, null, 'NULL', null, null, 0, 0, null, null)`;

describeBoth((fresh) => {
  test("every value of a table that the backup has never heard of comes back, in the other deployment too", async () => {
    // The template that all tests share is made on first need, and must not get this migration.
    await (await freshEmbedded()).remove();
    MIGRATION_NAMES.push("9000-odd");
    migrations["9000-odd"] = {
      up: async (db) => {
        for (const each of ODD_TABLES) await rows(db, each);
      },
    };
    onTestFinished(() => void delete migrations[MIGRATION_NAMES.pop() as string]);
    const file = join(folder, "odd");
    const before = await withSession(await use(fresh), async (db) => {
      await rows(db, ODD_ROWS);
      await rows(db, "update z_parent set favourite = 1");
      await save(file, snapshot(db));
      return contents(db);
    });
    const target = await (fresh === freshEmbedded ? freshStorage : freshEmbedded)();
    onTestFinished(target.remove);
    await withSession(target.settings, async (db) => {
      await load(db, file);
      expect(await contents(db)).toEqual(before);
      expect(await rows(db, "insert into a_child default values returning id")).toEqual([{ id: 5 }]);
    });
  });

  test("a snapshot is of one moment, whatever is written while it is read", async () => {
    await withSession(await use(fresh), async (db) => {
      const [file, before] = [join(folder, "moment"), await contents(db)];
      async function* disturbed() {
        for await (const chunk of snapshot(db)) {
          yield chunk;
          await rows(db, "update turns set fence = fence + 100");
        }
      }
      await save(file, disturbed());
      expect(await rows(db, "select from pg_cursors where is_holdable")).toEqual([]);
      await wipe(db);
      await load(db, file);
      expect(await contents(db)).toEqual(before);
    });
  });

  test("an older backup is restored and migrated, and a refused one changes nothing", async () => {
    await withSession(await use(fresh, MIGRATION_NAMES.slice(0, 1)), async (db) => {
      const [file, bad] = [join(folder, "old"), join(folder, "bad")];
      await save(file, snapshot(db));
      await migrateInTransaction(db, MIGRATION_NAMES);
      const migrated = await contents(db);
      await expect(load(db, file)).rejects.toThrow("is not empty");
      expect(await contents(db)).toEqual(migrated);

      await wipe(db);
      const bytes = await readFile(file);
      const edited = (from: RegExp, to: string) => gzipSync(gunzipSync(bytes).toString().replace(from, to));
      const refusals: [Buffer | string, RegExp][] = [
        ["", /not a Fixloop backup/],
        ["-- PostgreSQL database dump\n", /not a Fixloop backup/],
        [gzipSync('{"format":"other"}\n'), /not a Fixloop backup/],
        [bytes.subarray(0, bytes.length / 2), /cut short/],
        [bytes.subarray(0, -1), /cut short/],
        [Buffer.from(bytes).fill(0, bytes.length - 8, bytes.length - 4), /damaged/],
        [edited(/\{"rows".*\n/, ""), /cut short/],
        [edited(/\n\[.*/, ""), /cut short/],
        [edited(/"0001-kernel"/, '"0001-kernel","9999-future"'), /newer Fixloop \(migration 9999-future\)/],
        [edited(/"version":1/, '"version":2'), /newer Fixloop/],
        [edited(/"table":"turns"/, '"table":"other"'), /other\.id, which no migration makes/],
      ];
      for (const [content, message] of refusals) {
        await writeFile(bad, content);
        await expect(load(db, bad)).rejects.toThrow(message);
        expect(await rows(db, "select from pg_tables where schemaname = 'public'")).toEqual([]);
      }
      await load(db, file);
      expect(await contents(db)).toEqual(migrated);
    });
  });
});

describe("the commands", () => {
  test("a backup that fails leaves the last one, and none replaces another kind of file", async () => {
    const here = await mkdtemp(join(folder, "files-"));
    const file = join(here, "notes");
    await writeFile(file, "Precious");
    async function* cutShort() {
      yield '{"migrations":["0001-kernel"],"sequences":{}}\n';
    }
    await expect(save(file, cutShort())).rejects.toThrow("ended early");
    for (const [args, message] of [
      [["backup", "notes"], "Choose another name"],
      [["backup", "new"], "There is no database"],
      [["restore", "notes"], "not a Fixloop backup"],
      [["restore", "missing"], "Cannot read missing (ENOENT)"],
    ] as const)
      expect(await fixloop([...args], {}, here)).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining(message),
      });
    expect([await readdir(here), await readFile(file, "utf8")]).toEqual([["notes"], "Precious"]);
  });

  test("a goal in mid-flight moves off a running embedded server, and finishes with no write made twice", async () => {
    const world = await startWorld({ FIXLOOP_RETRY_SECONDS: "600" }, freshEmbedded);
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn();
    await world.settle();
    // When the backup is made, one write is pending and not known to have been sent. It is sent after the backup.
    await world.control("/faults/requests", { method: "POST", actor: "fixloop[bot]", path: "/comments$", status: 502 });
    await repo.comment(issue, "/fixloop help");
    const reply = world.db.updateTable("effects").where("state", "=", "pending").where("attempts", "=", 1);
    await vi.waitFor(() => reply.set({ uncertain: false }).returning("key").executeTakeFirstOrThrow(), 30_000);

    const unregistered = { APP_ID: "", PRIVATE_KEY: "", WEBHOOK_SECRET: "", FIXLOOP_ADMIN_TOKEN: "" };
    const from = { ...(await envFor(world, world.storage)), ...unregistered };
    const { id: appId, privateKey, webhookSecret } = world.simulator.app;
    await storeCredentials(readSettings(from), { appId, privateKey, webhookSecret });
    await writeFile(
      join(readSettings(from).dataDirectory, "credentials/admin-token"),
      `${world.env.FIXLOOP_ADMIN_TOKEN}`,
    );
    const file = join(folder, "move");
    expect(await fixloop(["backup", file], from)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("private key"),
    });
    expect((await stat(file)).mode & 0o777).toBe(0o600);
    await reply.set({ due_at: new Date() }).execute();
    expect(await repo.botComments(issue)).toHaveLength(2);
    await world.service.close();
    expect((await fixloop(["restore", file], from)).stderr).toContain("is not empty");

    // To Postgres where there is one, and otherwise to a second embedded deployment.
    const target = await freshStorage();
    onTestFinished(target.remove);
    const to = { ...(await envFor(world, target)), ...unregistered, FIXLOOP_RETRY_SECONDS: "0.05" };
    expect((await fixloop(["restore", file], { ...to, APP_ID: "987" })).stderr).toContain("names App 987");
    const restored = await fixloop(["restore", file, "--json"], to);
    expect(JSON.parse(restored.stdout || restored.stderr)).toMatchObject({ missing: null });
    const stored = (env: Record<string, string>) => readStoredCredentials(readSettings(env).dataDirectory);
    expect(await stored(to)).toEqual(await stored(from));
    await withSession(target.settings, (db) => rows(db, "update effects set due_at = now()"));

    const server = await daemon(["serve"], to);
    onTestFinished(async () => void (await server.stop()));
    await repo.verifyTurn();
    await repo.merge((await repo.reach(issue, "review_wait")).pullRequest);
    expect(await repo.reach(issue, "merged")).toMatchObject({ turnsSpent: 1 });
    const made = (await world.writes()).filter(({ method, status }) => method === "POST" && status < 300);
    const count = (end: string) => made.filter(({ path }) => path.endsWith(end)).length;
    expect([count("git-receive-pack"), count("/pulls"), count(`/issues/${issue}/comments`)]).toEqual([1, 1, 2]);
  }, 180_000);
});
