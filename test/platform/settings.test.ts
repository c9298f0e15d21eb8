import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readManifest } from "../../src/platform/manifest.ts";
import { readSettings, VARIABLE_NAMES } from "../../src/platform/settings.ts";

const DATABASE_URL = "postgres://localhost/fixloop";

describe("readSettings", () => {
  test("defaults to one embedded process on loopback, with no secret", () => {
    expect(readSettings({})).toEqual({
      host: "127.0.0.1",
      port: 3000,
      logLevel: "info",
      dataDirectory: resolve(".fixloop"),
      storage: { kind: "embedded", directory: resolve(".fixloop/database") },
      github: { webUrl: "https://github.com", apiUrl: "https://api.github.com" },
      webhookPath: "/api/github/webhooks",
      timers: {
        leaseMs: 60_000,
        accessMs: 60_000,
        sweepMs: 15_000,
        monitorMs: 1_500_000,
        retryMs: 2000,
        writeIntervalMs: 1000,
        checks: { quietMs: 8000, settleMs: 180_000, gatherMs: 900_000 },
      },
      ceiling: {},
      provided: {},
    });
  });

  test.each(["", " \r\n"])("takes %j as unset", (blank) => {
    expect(readSettings(Object.fromEntries(VARIABLE_NAMES.map((name) => [name, blank])))).toEqual(readSettings({}));
  });

  test.each([
    [
      { PORT: "8080\r", LOG_LEVEL: "WARN" },
      { port: 8080, logLevel: "warn" },
    ],
    [{ FIXLOOP_DATA_DIR: "state" }, { dataDirectory: resolve("state") }],
    [{ REDIS_URL: "anything" }, { storage: { kind: "embedded" } }],
    [
      { DATABASE_URL, REDIS_URL: "rediss://cache" },
      { storage: { kind: "scaled", databaseUrl: DATABASE_URL, redisUrl: "rediss://cache" } },
    ],
    [{ DATABASE_URL: "postgres:///fixloop", REDIS_URL: "/run/redis.sock" }, { storage: { kind: "scaled" } }],
    [
      { GHE_HOST: "Git.Example.com" },
      { github: { webUrl: "https://git.example.com", apiUrl: "https://git.example.com/api/v3" } },
    ],
    [{ GHE_HOST: "127.0.0.1:81", GHE_PROTOCOL: "HTTP" }, { github: { webUrl: "http://127.0.0.1:81" } }],
    [
      { FIXLOOP_LEASE_SECONDS: "0.25", FIXLOOP_WRITE_INTERVAL_SECONDS: "0" },
      { timers: { leaseMs: 250, writeIntervalMs: 0 } },
    ],
    [
      { FIXLOOP_SWEEP_SECONDS: "1", FIXLOOP_MONITOR_SECONDS: "2", FIXLOOP_RETRY_SECONDS: "3" },
      { timers: { sweepMs: 1000, monitorMs: 2000, retryMs: 3000 } },
    ],
    [
      { FIXLOOP_AUTHORITY: "Merge: deny, push = ask", FIXLOOP_ACCOUNTS: "Acme, ann," },
      { ceiling: { merge: "deny", push: "ask" }, accounts: ["acme", "ann"] },
    ],
    [{ FIXLOOP_PUBLIC_URL: "https://fix.example.com/" }, { provided: { publicUrl: "https://fix.example.com" } }],
  ])("reads %j", (env, expected) => {
    expect(readSettings(env)).toMatchObject(expected);
  });

  test.each([
    ["PORT", "65536"],
    ["PORT", "80.5"],
    ["APP_ID", "Iv1.client"],
    ["LOG_LEVEL", "loud"],
    ["WEBHOOK_PATH", "hooks"],
    ["WEBHOOK_PROXY_URL", "ftp://proxy.example.com"],
    ["GHE_HOST", "https://git.example.com"],
    ["GH_ORG", "acme/widgets"],
    ["DATABASE_URL", "mysql://localhost/fixloop"],
    ["DATABASE_URL", "postgres://user:pass/word@localhost/fixloop"],
    ["FIXLOOP_PUBLIC_URL", "https://example.com/fixloop"],
    ["FIXLOOP_PUBLIC_URL", "not a URL"],
    ["FIXLOOP_ADMIN_TOKEN", "fifteen-letters"],
    ["FIXLOOP_LEASE_SECONDS", "0"],
    ["FIXLOOP_SWEEP_SECONDS", "15s"],
    ["FIXLOOP_MONITOR_SECONDS", "3000000"],
    ["FIXLOOP_WRITE_INTERVAL_SECONDS", "-1"],
  ])("refuses %s=%s by name", (name, value) => {
    expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^${name}: `));
  });

  test.each([undefined, "cache:6379"])("refuses DATABASE_URL with REDIS_URL=%s", (REDIS_URL) => {
    expect(() => readSettings({ DATABASE_URL, REDIS_URL })).toThrow(/^REDIS_URL: /);
  });

  test("reports every wrong variable at once", () => {
    expect(() => readSettings({ PORT: "x", LOG_LEVEL: "x" })).toThrow(/^PORT: .*\nLOG_LEVEL: /);
  });

  test("an error names its variable and never quotes the value", () => {
    const start = fc.constantFrom("", "https://", "postgres://", "redis://a:", "/");
    const property = fc.property(fc.constantFrom(...VARIABLE_NAMES), start, fc.string(), (name, before, after) => {
      try {
        readSettings({ DATABASE_URL, REDIS_URL: "redis://cache", [name]: `${before}hunter2${after}` });
      } catch (error) {
        expect(String(error)).toContain(`${name}: `);
        expect(String(error)).not.toContain("hunter2");
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("docs/install.md", () => {
  const manual = readFileSync(new URL("../../docs/install.md", import.meta.url), "utf8");

  test("lists exactly the settings that exist", () => {
    const documented = [...manual.matchAll(/^\| `([A-Z_]+)` +\|/gm)].map(([, name]) => name);
    expect(documented.toSorted()).toEqual(VARIABLE_NAMES.toSorted());
  });

  test("states the real defaults", () => {
    const rows = [...manual.matchAll(/^\| `([A-Z_]+)` +\| `([^`]+)` +\|/gm)];
    expect(rows).not.toEqual([]);
    expect(readSettings(Object.fromEntries(rows.map((row) => row.slice(1))))).toEqual(readSettings({}));
  });

  test("lists exactly the permissions of app.yml", () => {
    const rows = [...manual.matchAll(/^\| `(\w+)` +\| (read|write) +\|/gm)];
    expect(Object.fromEntries(rows.map((row) => row.slice(1)))).toEqual(readManifest().default_permissions);
  });
});

test("the App can change neither workflows nor a repository's settings", () => {
  const { default_permissions } = readManifest();
  expect(default_permissions).not.toHaveProperty("workflows");
  expect(default_permissions).not.toHaveProperty("administration");
});
