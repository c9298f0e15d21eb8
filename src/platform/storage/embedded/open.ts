import { sql } from "kysely";
import type { Log } from "../../log.ts";
import type { Cleanup } from "../cleanup.ts";
import { migrate } from "../migrate.ts";
import type { Storage } from "../storage.ts";
import { openEmbeddedDatabase } from "./database.ts";
import { scheduleMaintenance } from "./maintenance.ts";
import { openEmbeddedQueues } from "./queues.ts";
import { serveSnapshots } from "./snapshot-socket.ts";

export async function openEmbedded(directory: string, log: Log, cleanup: Cleanup): Promise<Omit<Storage, "close">> {
  const { lock, pglite, connection, db } = await openEmbeddedDatabase(directory, cleanup);
  await migrate(db, log);
  cleanup.add(scheduleMaintenance(db, log));
  cleanup.add(serveSnapshots(lock, db, log));

  return {
    db,
    queues: await openEmbeddedQueues(pglite, connection, log, cleanup),
    async listen(channel, onNotify): Promise<void> {
      pglite.onNotification((notified) => {
        if (notified === channel) onNotify();
      });
      await sql`listen ${sql.id(channel)}`.execute(db);
    },
  };
}
