import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createToken } from "../kernel/tokens.ts";
import type { Database } from "../kernel/transaction.ts";
import { waitForCredentials } from "../platform/credentials.ts";
import { createLog } from "../platform/log.ts";
import { readManifest } from "../platform/manifest.ts";
import { readSettings } from "../platform/settings.ts";
import { Cleanup } from "../platform/storage/cleanup.ts";
import { openStorage } from "../platform/storage/storage.ts";
import { type Simulator, startSimulator } from "../simulator/simulator.ts";
import { unusedDatabase } from "./sandbox-database.ts";
import { startService } from "./service.ts";

export interface SandboxOptions {
  /** False starts only the simulator. */
  app: boolean;
  databaseUrl?: string;
  redisUrl?: string;
}

export interface Sandbox {
  github: string;
  /** With these set, every `fixloop` command works against the sandbox. */
  env: Record<string, string>;
  directory: string;
  close(): Promise<void>;
}

/** The real App on a simulated GitHub, with fresh state and short timers. */
export async function startSandbox({ app, databaseUrl, redisUrl }: SandboxOptions): Promise<Sandbox> {
  if (!databaseUrl !== !redisUrl) throw new Error("Give both --database-url and --redis-url, or neither.");
  const cleanup = new Cleanup();
  try {
    const directory = await mkdtemp(join(tmpdir(), "fixloop-sandbox-"));
    cleanup.add(() => rm(directory, { recursive: true, force: true, maxRetries: 3 }));
    const { simulator, env } = await startSimulatedGitHub(directory);
    cleanup.add(simulator.close);
    if (databaseUrl && redisUrl)
      Object.assign(env, { DATABASE_URL: await unusedDatabase(databaseUrl, cleanup), REDIS_URL: redisUrl });

    const settings = readSettings(env);
    const log = createLog(process.env.LOG_LEVEL ? readSettings({ LOG_LEVEL: process.env.LOG_LEVEL }).logLevel : "warn");
    const runnerToken = async (db: Database): Promise<string> =>
      (await createToken(db, { name: "sandbox", interactive: false }, new Date())).token;
    if (app) {
      const credentials = await waitForCredentials(settings, AbortSignal.abort());
      const service = await startService(settings, credentials, log, { server: true, workers: true }, env);
      cleanup.add(service.close);
      env.FIXLOOP_TOKEN = await runnerToken(service.app.db);
    } else {
      const storage = await openStorage(settings.storage, log);
      env.FIXLOOP_TOKEN = await runnerToken(storage.db).finally(storage.close);
    }
    return { github: simulator.url, env, directory, close: () => cleanup.run() };
  } catch (error) {
    await cleanup.run();
    throw error;
  }
}

/** A simulator that grants what `app.yml` asks for, and the settings of an App that is installed on it. */
export async function startSimulatedGitHub(
  directory: string,
): Promise<{ simulator: Simulator; env: Record<string, string> }> {
  const { default_permissions: permissions, default_events: events } = readManifest();
  const simulator = await startSimulator({ directory, app: { permissions, events } });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const webhookPath = "/api/github/webhooks";
  simulator.setWebhookUrl(`${url}${webhookPath}`);
  const { id, privateKey, webhookSecret, clientId, clientSecret } = simulator.app;
  const env = {
    APP_ID: String(id),
    PRIVATE_KEY: Buffer.from(privateKey).toString("base64"),
    WEBHOOK_SECRET: webhookSecret,
    WEBHOOK_PATH: webhookPath,
    GITHUB_CLIENT_ID: clientId,
    GITHUB_CLIENT_SECRET: clientSecret,
    GHE_HOST: new URL(simulator.url).host,
    GHE_PROTOCOL: "http",
    HOST: "127.0.0.1",
    PORT: String(port),
    // Empty, so that the caller's own values can never point the sandbox at a real deployment.
    DATABASE_URL: "",
    REDIS_URL: "",
    WEBHOOK_PROXY_URL: "",
    FIXLOOP_CHAT_FILE: "",
    FIXLOOP_OPENVIKING_SEND: "",
    FIXLOOP_URL: url,
    FIXLOOP_ADMIN_TOKEN: `fxa_${randomBytes(32).toString("base64url")}`,
    FIXLOOP_DATA_DIR: join(directory, "fixloop"),
    FIXLOOP_LEASE_SECONDS: "8",
    FIXLOOP_ACCESS_SECONDS: "1",
    FIXLOOP_SWEEP_SECONDS: "1",
    FIXLOOP_MONITOR_SECONDS: "10",
    FIXLOOP_CHECKS_QUIET_SECONDS: "1.5",
    FIXLOOP_CHECKS_SETTLE_SECONDS: "5",
    FIXLOOP_CHECKS_GATHER_SECONDS: "20",
    FIXLOOP_RETRY_SECONDS: "0.2",
    FIXLOOP_WRITE_INTERVAL_SECONDS: "0",
  };
  return { simulator, env };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
