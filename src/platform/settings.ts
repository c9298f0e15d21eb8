import { join, resolve } from "node:path";
import { z } from "zod";
import type { Ceiling } from "../protocol/config.ts";
import { ACTIONS, PERMISSIONS } from "../protocol/config.ts";
import { anyCase, describeProblems } from "../protocol/fields.ts";
import { MINUTE, SECOND } from "./clock.ts";
import type { StorageSettings } from "./storage/storage.ts";

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;
const SECONDS_PER_DAY = 86_400;

export const CHECK_TIMERS = { quietMs: 8 * SECOND, settleMs: 3 * MINUTE, gatherMs: 15 * MINUTE };

export interface Settings {
  host: string;
  port: number;
  logLevel: (typeof LOG_LEVELS)[number];
  dataDirectory: string;
  storage: StorageSettings;
  github: { webUrl: string; apiUrl: string };
  webhookPath: string;
  chatFile?: string;
  ceiling: Ceiling;
  /** The accounts whose installations are served, in lower case. Absent: all. */
  accounts?: string[];
  timers: {
    leaseMs: number;
    sweepMs: number;
    monitorMs: number;
    retryMs: number;
    writeIntervalMs: number;
    accessMs: number;
    checks: { quietMs: number; settleMs: number; gatherMs: number };
  };
  /** The organisation that the registration page suggests as the App's owner. */
  organization?: string;
  /** What the environment says of the credentials. `loadCredentials` completes and checks it. */
  provided: {
    appId?: number;
    privateKey?: string;
    privateKeyPath?: string;
    webhookSecret?: string;
    adminToken?: string;
    clientId?: string;
    clientSecret?: string;
    webhookProxyUrl?: string;
    publicUrl?: string;
  };
}

export const HttpUrl = z.url({ protocol: /^https?$/, error: "Expected an http:// or https:// URL", abort: true });

/** Where a server is, without a path: Fixloop's routes start at the root. */
export const Origin = HttpUrl.transform((text) => new URL(text))
  .refine(
    (url) => url.href === `${url.origin}/`,
    "Expected only a scheme and a host, as in https://fixloop.example.com",
  )
  .transform((url) => url.origin);

export const Organization = z.string().regex(/^\w[\w-]*$/, "Expected an organisation's login, as in its GitHub URL");

function wholeNumber(least: number, most: number, error: string): z.ZodType<number, string> {
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number(error).min(least, error).max(most, error));
}

function secondsAsMs(least: number): z.ZodType<number> {
  const error = `Expected a number of seconds from ${least} to ${SECONDS_PER_DAY}`;
  return z.coerce
    .number(error)
    .min(least, error)
    .max(SECONDS_PER_DAY, error)
    .transform((seconds) => Math.round(seconds * 1000));
}

function listOf(item: RegExp, error: string): z.ZodType<string[], string> {
  return z
    .string()
    .transform((list) =>
      list
        .toLowerCase()
        .replace(/ *[=:] */g, "=")
        .split(/[\s,;]+/)
        .filter(Boolean),
    )
    .refine((items) => items.length > 0 && items.every((each) => item.test(each)), error);
}

const LIMIT = new RegExp(`^(${ACTIONS.join("|")})=(${PERMISSIONS.join("|")})$`);

// No message here may quote its input: any of these can hold a secret, if only by mistake.
const Variables = z.object({
  APP_ID: wholeNumber(1, Number.MAX_SAFE_INTEGER, "Expected the App's numeric id").optional(),
  PRIVATE_KEY: z.string().optional(),
  PRIVATE_KEY_PATH: z.string().optional(),
  WEBHOOK_SECRET: z.string().optional(),
  WEBHOOK_PATH: z
    .string()
    .regex(/^\/[\w./~-]*$/, "Expected a path such as /api/github/webhooks")
    .default("/api/github/webhooks"),
  WEBHOOK_PROXY_URL: HttpUrl.optional(),
  GITHUB_CLIENT_ID: z.string().optional(),
  GITHUB_CLIENT_SECRET: z.string().optional(),
  GHE_HOST: z
    .string()
    .refine(
      (host) => !/[/\\?#@]/.test(host) && URL.canParse(`https://${host}`),
      "Expected a host such as github.example.com, without a scheme or a path",
    )
    .optional(),
  GHE_PROTOCOL: anyCase(["https", "http"]).default("https"),
  GH_ORG: Organization.optional(),
  HOST: z.string().default("127.0.0.1"),
  PORT: wholeNumber(0, 65_535, "Expected a port from 0 to 65535").default(3000),
  LOG_LEVEL: anyCase(LOG_LEVELS).default("info"),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, { error: "Expected a postgres:// URL", abort: true })
    .refine(URL.canParse, "Is not a valid URL; percent-encode special characters in the password")
    .optional(),
  REDIS_URL: z.string().optional(),
  FIXLOOP_DATA_DIR: z.string().optional(),
  FIXLOOP_CHAT_FILE: z.string().optional(),
  FIXLOOP_AUTHORITY: listOf(
    LIMIT,
    `Expected a list such as merge=deny,push=ask. The actions are ${ACTIONS.join(", ")}`,
  ).optional(),
  FIXLOOP_ACCOUNTS: listOf(/^\w[\w-]*$/, "Expected logins, as in acme,ann").optional(),
  FIXLOOP_PUBLIC_URL: Origin.optional(),
  FIXLOOP_ADMIN_TOKEN: z
    .string()
    .min(16, "Must have at least 16 characters")
    .regex(/^[!-~]+$/, "Must be ASCII without spaces, since it travels in a header")
    .optional(),
  FIXLOOP_LEASE_SECONDS: secondsAsMs(0.001).prefault(60),
  FIXLOOP_ACCESS_SECONDS: secondsAsMs(0).prefault(60),
  FIXLOOP_SWEEP_SECONDS: secondsAsMs(0.001).prefault(15),
  FIXLOOP_MONITOR_SECONDS: secondsAsMs(0.001).prefault(1500),
  FIXLOOP_RETRY_SECONDS: secondsAsMs(0.001).prefault(2),
  FIXLOOP_WRITE_INTERVAL_SECONDS: secondsAsMs(0).prefault(1),
  FIXLOOP_CHECKS_QUIET_SECONDS: secondsAsMs(0).prefault(CHECK_TIMERS.quietMs / SECOND),
  FIXLOOP_CHECKS_SETTLE_SECONDS: secondsAsMs(0).prefault(CHECK_TIMERS.settleMs / SECOND),
  FIXLOOP_CHECKS_GATHER_SECONDS: secondsAsMs(0).prefault(CHECK_TIMERS.gatherMs / SECOND),
});
type Variables = z.infer<typeof Variables>;

/** The name of every variable that the server reads. */
export const VARIABLE_NAMES: readonly string[] = Object.keys(Variables.shape);

/** Throws an error with one line for each variable that is wrong. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const parsed = Variables.safeParse(Object.fromEntries(VARIABLE_NAMES.map((name) => [name, variable(env, name)])));
  if (!parsed.success) throw new Error(describeProblems(parsed.error));
  const variables = parsed.data;
  const dataDirectory = readDataDirectory(env);
  return {
    host: variables.HOST,
    port: variables.PORT,
    logLevel: variables.LOG_LEVEL,
    dataDirectory,
    storage: chooseStorage(variables, dataDirectory),
    github: locateGitHub(variables),
    webhookPath: variables.WEBHOOK_PATH,
    chatFile: variables.FIXLOOP_CHAT_FILE,
    ceiling: Object.fromEntries(variables.FIXLOOP_AUTHORITY?.map((limit) => limit.split("=")) ?? []),
    accounts: variables.FIXLOOP_ACCOUNTS,
    timers: {
      leaseMs: variables.FIXLOOP_LEASE_SECONDS,
      sweepMs: variables.FIXLOOP_SWEEP_SECONDS,
      monitorMs: variables.FIXLOOP_MONITOR_SECONDS,
      retryMs: variables.FIXLOOP_RETRY_SECONDS,
      writeIntervalMs: variables.FIXLOOP_WRITE_INTERVAL_SECONDS,
      accessMs: variables.FIXLOOP_ACCESS_SECONDS,
      checks: {
        quietMs: variables.FIXLOOP_CHECKS_QUIET_SECONDS,
        settleMs: variables.FIXLOOP_CHECKS_SETTLE_SECONDS,
        gatherMs: variables.FIXLOOP_CHECKS_GATHER_SECONDS,
      },
    },
    organization: variables.GH_ORG,
    provided: {
      appId: variables.APP_ID,
      privateKey: variables.PRIVATE_KEY,
      privateKeyPath: variables.PRIVATE_KEY_PATH,
      webhookSecret: variables.WEBHOOK_SECRET,
      adminToken: variables.FIXLOOP_ADMIN_TOKEN,
      clientId: variables.GITHUB_CLIENT_ID,
      clientSecret: variables.GITHUB_CLIENT_SECRET,
      webhookProxyUrl: variables.WEBHOOK_PROXY_URL,
      publicUrl: variables.FIXLOOP_PUBLIC_URL,
    },
  };
}

/** The data directory alone, for commands that must not fail over a setting that only the server needs. */
export function readDataDirectory(env: NodeJS.ProcessEnv): string {
  return resolve(variable(env, "FIXLOOP_DATA_DIR") ?? ".fixloop");
}

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

function chooseStorage({ DATABASE_URL, REDIS_URL }: Variables, dataDirectory: string): Settings["storage"] {
  if (!DATABASE_URL) return { kind: "embedded", directory: join(dataDirectory, "database") };
  if (!REDIS_URL) {
    throw new Error("REDIS_URL: Required with DATABASE_URL. Set both, or neither to use the embedded database");
  }
  if (!REDIS_URL.startsWith("/") && !(/^rediss?:\/\//.test(REDIS_URL) && URL.canParse(REDIS_URL))) {
    throw new Error("REDIS_URL: Expected a redis:// or rediss:// URL, or the path of a Unix socket");
  }
  return { kind: "scaled", databaseUrl: DATABASE_URL, redisUrl: REDIS_URL };
}

function locateGitHub({ GHE_HOST, GHE_PROTOCOL }: Variables): Settings["github"] {
  if (!GHE_HOST) return { webUrl: "https://github.com", apiUrl: "https://api.github.com" };
  const webUrl = new URL(`${GHE_PROTOCOL}://${GHE_HOST}`).origin;
  return { webUrl, apiUrl: `${webUrl}/api/v3` };
}
