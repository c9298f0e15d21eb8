import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { startWorkers } from "../../workers/index.ts";
import { loadChat } from "../chat/config.ts";
import { Mirrors } from "../git/mirror.ts";
import { ApiBudget } from "../github/api-budget.ts";
import { GitHub } from "../github/client.ts";
import { readMemorySettings } from "../memory/settings.ts";
import { systemClock } from "../platform/clock.ts";
import type { Credentials } from "../platform/credentials.ts";
import type { Log } from "../platform/log.ts";
import type { Settings } from "../platform/settings.ts";
import { Cleanup } from "../platform/storage/cleanup.ts";
import { openStorage } from "../platform/storage/storage.ts";
import type { App } from "../workflows/app.ts";
import { adoptOperatorLimits } from "../workflows/operator-limits.ts";
import { startServer } from "./server.ts";

export interface Service {
  app: App;
  /** Absent in a process that only works. */
  url: string | undefined;
  close(): Promise<void>;
}

export interface Roles {
  server: boolean;
  workers: boolean;
}

/** Composes one Fixloop process. Both deployments, the sandbox and the tests all start it here. */
export async function startService(
  settings: Settings,
  credentials: Credentials,
  log: Log,
  roles: Roles,
  env = process.env,
): Promise<Service> {
  // On a machine with memory to spare, V8 lets garbage grow to three times what is live before it collects.
  setFlagsFromString("--heap-growing-percent=25");
  const cleanup = new Cleanup();
  try {
    const chat = await loadChat(settings.chatFile, env);
    const memory = readMemorySettings(env);
    const storage = await openStorage(settings.storage, log);
    cleanup.add(storage.close);
    const { privateKey, webhookSecret, adminToken, clientSecret } = credentials;
    const app: App = {
      db: storage.db,
      queues: storage.queues,
      clock: systemClock,
      log,
      github: new GitHub({
        ...credentials,
        ...settings.github,
        log,
        budget: new ApiBudget({ db: storage.db, clock: systemClock }),
      }),
      chat,
      memory,
      mirrors: new Mirrors(join(settings.dataDirectory, "mirrors")),
      timers: settings.timers,
      ceiling: settings.ceiling,
      accounts: settings.accounts,
      secrets: [
        privateKey,
        webhookSecret,
        adminToken,
        ...(clientSecret ? [clientSecret] : []),
        ...chat.secrets,
        ...memory.secrets,
      ],
    };
    await Promise.all([app.github.probot.ready(), adoptOperatorLimits(app)]);
    const url = roles.server ? await startServer({ app, storage, settings, credentials, cleanup }) : undefined;
    if (roles.workers) await startWorkers(app);
    return { app, url, close: () => cleanup.run() };
  } catch (error) {
    await cleanup.run();
    throw error;
  }
}
