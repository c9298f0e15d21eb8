import type { Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import type { Kysely } from "kysely";
import type { Log } from "../../log.ts";
import type { Schema } from "../../schema.ts";
import { snapshot } from "../backup/snapshot.ts";
import { connectToHolder, type DirectoryLock } from "./directory-lock.ts";

// Only the holder of the directory's lock can read the database, so a backup asks it, over the lock's own socket.
// Whoever can reach that socket could read the files too, so this needs no token and opens no port.

/** Returns its stop. */
export function serveSnapshots(lock: DirectoryLock, db: Kysely<Schema>, log: Log): () => void {
  const stopping = new AbortController();
  lock.onRequest = (socket): void => {
    pipeline(snapshot(db), socket, { signal: stopping.signal }).catch((err: unknown) => {
      log.warn({ err }, "A backup's snapshot was not finished");
    });
  };
  return () => stopping.abort();
}

/** Nothing if no process holds the directory. */
export async function requestSnapshot(directory: string): Promise<Socket | undefined> {
  const socket = await connectToHolder(directory);
  socket?.write("snapshot\n");
  return socket;
}
