import { doubtPendingEffects } from "../kernel/effects.ts";
import { loadCredentials, readStoredCredentials, requireSameApp, restoreCredentials } from "../platform/credentials.ts";
import { readSettings, type Settings } from "../platform/settings.ts";
import { readBackup, requireReplaceable, writeBackup } from "../platform/storage/backup/file.ts";
import { loadBackup, requireKnownMigrations } from "../platform/storage/backup/load.ts";
import { withSession, withSnapshot } from "../platform/storage/backup/source.ts";
import { type Reporting, report } from "./output.ts";
import { stopSignal } from "./signals.ts";

export async function backUp(file: string, options: Reporting): Promise<void> {
  const { storage, dataDirectory } = readSettings(process.env);
  await requireReplaceable(file);
  const credentials = await readStoredCredentials(dataDirectory);
  const header = { createdAt: new Date().toISOString(), credentials };
  const rows = await withSnapshot(storage, (lines) => writeBackup(file, header, lines, stopSignal()));
  const held = { app: credentials.app !== undefined, adminToken: credentials.adminToken !== undefined };
  report(options, { file, rows, credentials: held }, () =>
    [
      `Backed up ${rows} rows of the ${storage.kind} database to ${file}.`,
      held.app
        ? "It holds the App's private key and secrets: keep it as safe as they are."
        : "It holds no credentials of the App, since none are stored in the data directory. Keep those separately.",
      ...(held.adminToken ? ["It holds the operator's token."] : []),
    ].join("\n"),
  );
}

export async function restore(file: string, options: Reporting): Promise<void> {
  const settings = readSettings(process.env);
  const { storage, dataDirectory } = settings;
  const restored = await readBackup(file, async (backup) => {
    requireKnownMigrations(backup);
    await requireSameApp(settings, backup.credentials);
    const rows = await withSession(storage, (db) =>
      loadBackup(db, backup, async () => {
        await doubtPendingEffects(db);
        // Before the commit: if this fails, the database is still empty and the restore can be run again.
        await restoreCredentials(dataDirectory, backup.credentials);
      }),
    );
    return { file, rows, createdAt: backup.createdAt };
  });
  report(options, { ...restored, missing: await whatIsMissing(settings) }, ({ rows, createdAt, missing }) =>
    [
      `Restored ${rows} rows, as of ${createdAt}, into the ${storage.kind} database.`,
      missing ?? "The App's credentials are in place.",
      "Make sure that the old server is stopped, then run `fixloop serve`.",
    ].join("\n"),
  );
}

function whatIsMissing(settings: Settings): Promise<string | null> {
  const none =
    "The backup holds no credentials of the App. Set APP_ID, PRIVATE_KEY and WEBHOOK_SECRET as on the old server.";
  return loadCredentials(settings).then(
    (credentials) => (credentials ? null : none),
    (error: Error) => error.message,
  );
}
