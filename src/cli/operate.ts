import { SECOND } from "../platform/clock.ts";
import { type Credentials, loadCredentials, waitForCredentials } from "../platform/credentials.ts";
import { createLog } from "../platform/log.ts";
import { readSettings, type Settings } from "../platform/settings.ts";
import { openStorage } from "../platform/storage/storage.ts";
import { keepPruningMirrors } from "../workflows/upkeep/mirrors.ts";
import { type Roles, startService } from "./service.ts";
import { stopSignal, untilAborted } from "./signals.ts";

/** Above the graces of requests, jobs and connections together, and below the 30 seconds that compose allows. */
const SHUTDOWN_LIMIT = 20 * SECOND;

export function serve({ workers }: { workers: boolean }): Promise<void> {
  const settings = readSettings(process.env);
  if (!workers) requireScaled(settings, "--no-workers");
  return runUntilStopped(settings, { server: true, workers }, async (signal) => {
    const { register } = await import("../web/registration/register.ts");
    return register(settings, console.log, signal);
  });
}

export function work(): Promise<void> {
  const settings = readSettings(process.env);
  requireScaled(settings, "`fixloop worker`");
  return runUntilStopped(settings, { server: false, workers: true }, (signal) => {
    console.log("Waiting for the App to be registered through `fixloop serve`.");
    return waitForCredentials(settings, signal);
  });
}

export async function migrate(): Promise<void> {
  const settings = readSettings(process.env);
  await (await openStorage(settings.storage, createLog(settings.logLevel))).close();
  console.log("The database is up to date.");
}

function requireScaled({ storage }: Settings, feature: string): void {
  if (storage.kind === "scaled") return;
  throw new Error(
    `${feature} needs DATABASE_URL and REDIS_URL. The embedded deployment is one \`fixloop serve\` process.`,
  );
}

async function runUntilStopped(
  settings: Settings,
  roles: Roles,
  obtain: (signal: AbortSignal) => Promise<Credentials>,
): Promise<void> {
  const log = createLog(settings.logLevel);
  const signal = stopSignal();
  signal.addEventListener("abort", () => {
    log.info("Stopping");
    setTimeout(() => {
      log.warn("Stopping took too long. The next start takes up what was left.");
      process.exit(0);
    }, SHUTDOWN_LIMIT);
  });
  try {
    const credentials = (await loadCredentials(settings)) ?? (await obtain(signal));
    const service = await startService(settings, credentials, log, roles);
    const stopPruning = keepPruningMirrors(service.app);
    console.log(
      service.url ? `Fixloop is serving on ${service.url} (${settings.storage.kind}).` : "Fixloop is working.",
    );
    await untilAborted(signal);
    stopPruning();
    await service.close().catch((err: unknown) => log.warn({ err }, "Could not close everything"));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  // A job that was given up on may still be waiting for GitHub or git.
  process.exit(0);
}
