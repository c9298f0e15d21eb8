import type { PGlite } from "@electric-sql/pglite";
import type { Kysely } from "kysely";
import type { Schema } from "../../schema.ts";
import type { Cleanup } from "../cleanup.ts";
import { createDatabase } from "../dialect.ts";
import { type DirectoryLock, lockDirectory } from "./directory-lock.ts";
import { startPGlite } from "./pglite.ts";
import { SharedConnection } from "./shared-connection.ts";

interface EmbeddedDatabase {
  lock: DirectoryLock;
  pglite: PGlite;
  connection: SharedConnection;
  db: Kysely<Schema>;
}

export async function openEmbeddedDatabase(directory: string, cleanup: Cleanup): Promise<EmbeddedDatabase> {
  const lock = await lockDirectory(directory);
  cleanup.add(lock.unlock);
  const pglite = await startPGlite(directory);
  const connection = new SharedConnection(pglite);
  cleanup.add(() => connection.close());
  return { lock, pglite, connection, db: createDatabase(() => connection.reserve("app")) };
}
