import { existsSync } from "node:fs";
import type { Kysely } from "kysely";
import type { Schema } from "../../schema.ts";
import { Cleanup } from "../cleanup.ts";
import { requestSnapshot } from "../embedded/snapshot-socket.ts";
import type { StorageSettings } from "../storage.ts";
import { snapshot } from "./snapshot.ts";

/** Lends one session of the database just as it is: not migrated, and without its queues. */
export async function withSession<Result>(
  settings: StorageSettings,
  use: (db: Kysely<Schema>) => Promise<Result>,
): Promise<Result> {
  const cleanup = new Cleanup();
  try {
    if (settings.kind === "embedded") {
      const { openEmbeddedDatabase } = await import("../embedded/database.ts");
      return await use((await openEmbeddedDatabase(settings.directory, cleanup)).db);
    }
    const { connectPostgres, postgresDatabase } = await import("../scaled/postgres.ts");
    const pool = connectPostgres(settings.databaseUrl, { max: 1 });
    cleanup.add(() => pool.end({ timeout: 0 }));
    return await postgresDatabase(pool).connection().execute(use);
  } finally {
    await cleanup.run();
  }
}

/** Lends a snapshot of the deployment's database, whether or not a server is running on it. */
export async function withSnapshot<Result>(
  settings: StorageSettings,
  use: (lines: AsyncIterable<string | Buffer>) => Promise<Result>,
): Promise<Result> {
  if (settings.kind === "embedded") {
    if (!existsSync(settings.directory)) {
      throw new Error(`There is no database in '${settings.directory}'. Run this with the server's settings.`);
    }
    const socket = await requestSnapshot(settings.directory);
    if (socket) return use(socket).finally(() => socket.destroy());
  }
  return withSession(settings, (db) => use(snapshot(db)));
}
