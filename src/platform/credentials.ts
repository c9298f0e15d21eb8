import { createPrivateKey, randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { createPrivateFile, readPrivateFile } from "./private-file.ts";
import { readDataDirectory, type Settings } from "./settings.ts";
import type { StoredCredentials } from "./storage/backup/format.ts";

const POLL_MS = 200;

const AppCredentials = z.object({
  appId: z.int().positive(),
  privateKey: z.string(),
  webhookSecret: z.string().min(1),
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  webhookProxyUrl: z.string().optional(),
  publicUrl: z.string().optional(),
});
export type AppCredentials = z.infer<typeof AppCredentials>;

const StoredApp = AppCredentials.extend({ githubUrl: z.string() });

export interface Credentials extends AppCredentials {
  /** The operator's token. */
  adminToken: string;
}

/** From the environment, else from what registration stored. Credentials that are partial or unusable are an error. */
export async function loadCredentials(settings: Settings): Promise<Credentials | undefined> {
  const { provided } = settings;
  const app = (await appFromEnvironment(provided)) ?? (await appFromFile(settings));
  if (!app) return undefined;
  return {
    ...app,
    clientId: provided.clientId ?? app.clientId,
    clientSecret: provided.clientSecret ?? app.clientSecret,
    webhookProxyUrl: provided.webhookProxyUrl ?? app.webhookProxyUrl,
    publicUrl: provided.publicUrl ?? app.publicUrl,
    adminToken: await ensureAdminToken(settings),
  };
}

/** Resolves once any process that shares the data directory has registered the App. Rejects when `signal` aborts. */
export async function waitForCredentials(settings: Settings, signal: AbortSignal): Promise<Credentials> {
  for (;;) {
    const credentials = await loadCredentials(settings);
    if (credentials) return credentials;
    await sleep(POLL_MS, undefined, { signal });
  }
}

/** Keeps a newly registered App. It never replaces another, whose key GitHub would not hand out again. */
export async function storeCredentials(settings: Settings, app: AppCredentials): Promise<void> {
  const path = appPath(settings.dataDirectory);
  const text = `${JSON.stringify({ githubUrl: settings.github.webUrl, ...app }, null, 2)}\n`;
  if ((await createPrivateFile(path, text)) !== text) throw new Error(`Another App is already registered in ${path}`);
}

/** The operator's token: the environment's, else one that is generated once and stored. */
export async function ensureAdminToken({ provided, dataDirectory }: Settings): Promise<string> {
  const known = provided.adminToken ?? (await readAdminToken(dataDirectory));
  if (known) return known;
  const generated = `fxa_${randomBytes(32).toString("base64url")}\n`;
  return (await createPrivateFile(adminTokenPath(dataDirectory), generated)).trim();
}

/** The generated token, for a command that runs beside the server. */
export async function storedAdminToken(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return readAdminToken(readDataDirectory(env));
}

/** The files as they are, for a backup. What the environment provides is the operator's to keep. */
export async function readStoredCredentials(dataDirectory: string): Promise<StoredCredentials> {
  return {
    app: await readPrivateFile(appPath(dataDirectory)),
    adminToken: await readPrivateFile(adminTokenPath(dataDirectory)),
  };
}

/** One App's goals and installations mean nothing to another. */
export async function requireSameApp({ dataDirectory, provided }: Settings, { app }: StoredCredentials): Promise<void> {
  if (app === undefined) return;
  const path = appPath(dataDirectory);
  const stored = await readPrivateFile(path);
  const here = provided.appId ?? (stored && parseStoredApp(stored, path).appId);
  const { appId } = parseStoredApp(app, "The backup's credentials");
  if (!here || here === appId) return;
  throw new Error(
    `The backup is of App ${appId}, but ${provided.appId ? "APP_ID" : path} names App ${here}. Nothing was changed.`,
  );
}

/** A file that is there already is kept, since its key or token may be the newer one. */
export async function restoreCredentials(dataDirectory: string, { app, adminToken }: StoredCredentials): Promise<void> {
  if (adminToken) await createPrivateFile(adminTokenPath(dataDirectory), adminToken);
  if (app) await createPrivateFile(appPath(dataDirectory), app);
}

export function adminTokenPath(dataDirectory: string): string {
  return join(dataDirectory, "credentials", "admin-token");
}

function appPath(dataDirectory: string): string {
  return join(dataDirectory, "credentials", "app.json");
}

async function readAdminToken(dataDirectory: string): Promise<string | undefined> {
  const path = adminTokenPath(dataDirectory);
  const token = (await readPrivateFile(path))?.trim();
  if (token !== undefined && token.length < 16) {
    throw new Error(`${path}: Too short for a token. Delete the file, and the server generates a new one`);
  }
  return token;
}

async function appFromEnvironment(provided: Settings["provided"]): Promise<AppCredentials | undefined> {
  const { appId, webhookSecret, privateKey, privateKeyPath } = provided;
  if (!appId) {
    if (!(webhookSecret || privateKey || privateKeyPath)) return undefined;
    throw new Error("APP_ID: Required when WEBHOOK_SECRET, PRIVATE_KEY or PRIVATE_KEY_PATH is set");
  }
  if (!webhookSecret) throw new Error("WEBHOOK_SECRET: Required with APP_ID");
  if (webhookSecret === "development") {
    throw new Error("WEBHOOK_SECRET: Is Probot's well-known default. Set a random one, here and in the App's settings");
  }
  if (privateKey) return { appId, webhookSecret, privateKey: toPem(privateKey, "PRIVATE_KEY") };
  if (!privateKeyPath) throw new Error("PRIVATE_KEY or PRIVATE_KEY_PATH: Required with APP_ID");
  const text = await readFile(privateKeyPath, "utf8").catch((error: NodeJS.ErrnoException) => {
    // The original message quotes the path, which may be the key itself, put in the wrong variable.
    throw new Error(`PRIVATE_KEY_PATH: Cannot read the file (${error.code})`);
  });
  return { appId, webhookSecret, privateKey: toPem(text, "PRIVATE_KEY_PATH") };
}

async function appFromFile({ dataDirectory, github }: Settings): Promise<AppCredentials | undefined> {
  const path = appPath(dataDirectory);
  const text = await readPrivateFile(path);
  if (text === undefined) return undefined;
  const { githubUrl, ...app } = parseStoredApp(text, path);
  if (githubUrl !== github.webUrl) {
    throw new Error(`GHE_HOST: The App in ${path} is registered on ${githubUrl}, not on ${github.webUrl}`);
  }
  return { ...app, privateKey: toPem(app.privateKey, path) };
}

function parseStoredApp(text: string, path: string): z.infer<typeof StoredApp> {
  try {
    return StoredApp.parse(JSON.parse(text.trim()));
  } catch {
    // JSON.parse quotes the text around a fault, so its message stays here.
    throw new Error(`${path}: Damaged. Restore it from a backup, or move it away to register a new App`);
  }
}

/** Takes a key as Probot does: PEM whose line breaks are real, `\n` or spaces, or all of that in base64. */
function toPem(text: string, source: string): string {
  const armored = text.includes("-----BEGIN") ? text : Buffer.from(text, "base64").toString();
  const [, label, body = ""] = /-----BEGIN ((?:RSA )?PRIVATE KEY)-----([^-]+)-----END/.exec(armored) ?? [];
  const pem = `-----BEGIN ${label}-----\n${body.replace(/\\[nr]|\s/g, "").replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
  if (!isRsaKey(pem)) throw new Error(`${source}: Not an RSA private key. Expected the whole .pem file from GitHub`);
  return pem;
}

function isRsaKey(pem: string): boolean {
  try {
    return createPrivateKey(pem).asymmetricKeyType === "rsa";
  } catch {
    return false;
  }
}
