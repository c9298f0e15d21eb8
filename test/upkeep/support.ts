import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, symlink } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import { onTestFinished } from "vitest";
import { withSession } from "../../src/platform/storage/backup/source.ts";
import { migrateInTransaction } from "../../src/platform/storage/migrate.ts";
import type { Repo } from "../support/repo.ts";
import type { FreshStorage } from "../support/storage.ts";
import { World } from "../support/world.ts";

export function goalOf({ world, name }: Repo, number: number) {
  return world.db
    .selectFrom("goals")
    .innerJoin("repositories", "repositories.id", "repository_id")
    .selectAll("goals")
    .where("full_name", "=", name)
    .where("number", "=", number)
    .executeTakeFirstOrThrow();
}

/** Damages a goal's row so that advancing it throws. Returns the repair. */
export async function breakGoal(repo: Repo, number: number) {
  const { id } = await goalOf(repo, number);
  const store = (json: string) =>
    sql`update goals set setbacks = ${json}::text::jsonb where id = ${id}`.execute(repo.world.db);
  await store("null");
  return () => store("[]");
}

/** The settings under which a `fixloop` process uses this storage, with a data directory of its own. */
export async function envFor({ directory, env }: World, { settings }: FreshStorage): Promise<Record<string, string>> {
  const own = { ...env, FIXLOOP_DATA_DIR: await mkdtemp(join(directory, "data-")) };
  if (settings.kind === "scaled") return { ...own, DATABASE_URL: settings.databaseUrl, REDIS_URL: settings.redisUrl };
  await symlink(settings.directory, join(own.FIXLOOP_DATA_DIR, "database"));
  return own;
}

/** A world that ends with the calling test. */
export async function startWorld(env: Record<string, string>, storage: () => Promise<FreshStorage>) {
  const world = new World();
  onTestFinished(() => world.stop());
  await world.start(env, storage);
  return world;
}

/** Takes a database back to an earlier migration, filling it on the way with each migration's sample rows. */
export function fillWithSamples({ settings }: FreshStorage, names: string[]) {
  return withSession(settings, async (db) => {
    await sql`drop schema public cascade`.execute(db);
    await sql`create schema public`.execute(db);
    for (const [index, name] of names.entries()) {
      await migrateInTransaction(db, names.slice(0, index + 1));
      const file = join(import.meta.dirname, "samples", `${name}.sql`);
      const statements = existsSync(file) ? readFileSync(file, "utf8").split(/;\n(?=\n|$)/) : [];
      for (const statement of statements.filter((each) => each.trim())) await sql.raw(statement).execute(db);
    }
  });
}
