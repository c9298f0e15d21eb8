import { sql } from "kysely";
import { expect, test } from "vitest";
import { transact } from "../../src/kernel/transaction.ts";
import { MIGRATION_NAMES, migrateInTransaction } from "../../src/platform/storage/migrate.ts";
import { DEFAULT_CONFIG } from "../../src/policy/config-file.ts";
import { GoalStatus } from "../../src/protocol/outcome.ts";
import { advance } from "../../src/workflows/advance.ts";
import { freshStorage } from "../support/storage.ts";
import { World } from "../support/world.ts";
import { fillWithSamples } from "./support.ts";

// samples/NAME.sql holds rows of the shape that they had under migration NAME, and is loaded straight after that migration.
// Like a migration, a released sample never changes.

const STAGES = [
  "merged",
  "review_wait",
  "waiting",
  "needs_decision",
  "stopped",
  "working",
  "verifying",
  "queued",
  "ci_failed",
];

function keysOf(value: unknown, path = ""): string[] {
  if (typeof value !== "object" || !value || Array.isArray(value)) return [path];
  return Object.entries(value).flatMap(([key, inner]) => keysOf(inner, `${path}.${key}`));
}

class QuietWorld extends World {
  /** Without workers, which would look for the samples' repositories on GitHub. */
  override startApp() {
    return super.startApp({ server: true, workers: false });
  }
}

test.for(MIGRATION_NAMES.slice(0, -1))(
  "goals that were stored under %s open whole, and go on",
  async (last, { onTestFinished }) => {
    const storage = await freshStorage();
    const names = MIGRATION_NAMES.slice(0, MIGRATION_NAMES.indexOf(last) + 1);
    await fillWithSamples(storage, names);
    const world = new QuietWorld();
    onTestFinished(() => world.stop());
    await world.start({}, async () => storage);
    const { app } = world.service;
    const { at } = await world.db.selectFrom("events").select("at").orderBy("at", "desc").executeTakeFirstOrThrow();
    app.clock = () => at;

    const goals = await world.db
      .selectFrom("goals")
      .innerJoin("repositories", "repositories.id", "repository_id")
      .select(["goals.id", "number", "stage", "pull_request", "turns_spent", "full_name", "config"])
      .orderBy("created_at")
      .execute();
    expect(goals.map(({ stage }) => stage)).toEqual(STAGES);
    const writes = () => world.db.selectFrom("effects").select("key").orderBy("key").execute();
    const before = await writes();
    for (const { id, number, stage, pull_request, turns_spent, full_name, config } of goals) {
      // A key that the config has gained must reach the stored ones too.
      expect(keysOf(config)).toEqual(expect.arrayContaining(keysOf(DEFAULT_CONFIG).filter((key) => key !== "")));
      const open = async () => GoalStatus.parse(await world.operator("GET", `/goals/${full_name}/${number}`));
      const stored = { stage, pullRequest: pull_request, turnsSpent: turns_spent };
      expect(await open()).toMatchObject(stored);
      await transact(app, (tx) => advance(tx, id));
      expect(await open()).toMatchObject(stored);
      if (stage === "needs_decision") expect(JSON.stringify((await open()).drafts)).toContain("Which version");
    }
    expect(await writes()).toEqual(before);
    expect(await world.operator("GET", "/goals")).toHaveLength(goals.length);

    await expect(migrateInTransaction(world.db, names)).rejects.toThrow("migrated by a newer Fixloop");
    expect((await sql`select from kysely_migration`.execute(world.db)).rows).toHaveLength(MIGRATION_NAMES.length);
  },
);
