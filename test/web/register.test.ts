import { createHash, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { rename, symlink, writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import nock from "nock";
import { afterEach, describe, expect, test } from "vitest";
import { loadCredentials, storeCredentials } from "../../src/platform/credentials.ts";
import { readManifest } from "../../src/platform/manifest.ts";
import { readSettings } from "../../src/platform/settings.ts";
import { register } from "../../src/web/registration/register.ts";
import { attribute, startRegistration, temporaryDirectory } from "./registration.ts";

const publicUrl = "https://fix.example.com";
const markup = '"><script>alert(1)</script>';
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const created = {
  id: 12,
  name: markup,
  html_url: "https://github.com/apps/fixloop-for-acme",
  pem: privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
  webhook_secret: "signs-webhooks",
  client_id: "client",
  client_secret: "signs-people-in",
};

const conversion = () => nock("https://api.github.com").post("/app-manifests/abc123/conversions");

async function backFromGitHub(env = {}) {
  const registration = await startRegistration(env);
  const { manifest, action } = await registration.review({ publicUrl });
  return { ...registration, callback: `${manifest.redirect_url}${action.search}&code=abc123` };
}

afterEach(() => {
  const unused = nock.pendingMocks();
  nock.cleanAll();
  if (unused.length) throw new Error(`Never requested: ${unused}`);
});

describe("before registration", () => {
  test.each([
    ["GET", "/healthz", 200, "ok"],
    ["GET", "/readyz", 503, "not registered"],
    ["POST", "/hooks", 503, "not registered"],
    ["GET", "/", 403, "docker compose logs serve"],
    ["GET", "/setup", 403, "one-time link"],
    ["GET", "/setup?key=wrong", 403, "one-time link"],
    ["POST", "/setup?key=", 403, "one-time link"],
    ["GET", "/setup/callback?code=abc123", 403, "one-time link"],
    ["GET", "/setup/callback?code=abc123&state=wrong", 403, "one-time link"],
  ])("%s %s answers %i", async (method, path, status, words) => {
    const { link } = await startRegistration({ WEBHOOK_PATH: "/hooks" });
    const response = await fetch(new URL(path, link), { method });
    const page = await response.text();
    expect(response.status).toBe(status);
    expect(page).toContain(words);
    expect(page).not.toContain(link.searchParams.get("key"));
  });

  test("the link opens a form that loads nothing and leaks nothing", async () => {
    const { link } = await startRegistration({ GH_ORG: "acme" });
    const response = await fetch(link);
    const page = await response.text();
    const style = createHash("sha256")
      .update(page.split(/<\/?style>/)[1] ?? "")
      .digest("base64");
    expect(attribute(page, 'name="organization" value')).toBe("acme");
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-security-policy": `default-src 'none'; style-src 'sha256-${style}'; form-action 'self' https://github.com; base-uri 'none'; frame-ancestors 'none'`,
      "referrer-policy": "no-referrer",
      "cache-control": "no-store",
    });
  });

  test("a refused form comes back with its text, as text", async () => {
    const { submit } = await startRegistration({});
    const response = await submit({ name: markup, publicUrl: "localhost:3000" });
    const page = await response.text();
    expect(response.status).toBe(400);
    expect(page).toContain("GitHub cannot deliver webhooks to localhost");
    expect(attribute(page, 'name="name" value')).toBe(markup);
    expect(page).not.toContain("<script>");
  });

  test("an oversized form is refused", async () => {
    const { submit } = await startRegistration({});
    expect((await submit({ name: "x".repeat(20_000) })).status).toBe(413);
  });

  test("the manifest is app.yml with this server's URLs, and GitHub never sees the link", async () => {
    const { link, review } = await startRegistration({});
    const { manifest, action, page } = await review({ name: markup, publicUrl, organization: "acme" });
    expect(action.href).toMatch(/^https:\/\/github.com\/organizations\/acme\/settings\/apps\/new\?state=[\w-]{43}$/);
    expect(manifest).toEqual({
      ...readManifest(),
      name: markup,
      url: publicUrl,
      hook_attributes: { url: `${publicUrl}/api/github/webhooks` },
      redirect_url: `${link.origin}/setup/callback`,
      callback_urls: [`${publicUrl}/auth/github/callback`, `${link.origin}/auth/github/callback`],
    });
    expect(page).not.toContain("<script>");
    expect(page).not.toContain(link.searchParams.get("key"));
  });

  test.each([
    [{ "x-forwarded-host": "fix.example.com" }, publicUrl],
    [{ "x-forwarded-host": "admin.example.com", "x-forwarded-proto": "https, http" }, "https://admin.example.com"],
  ])("behind a proxy that sends %j, GitHub returns to %s", async (headers, origin) => {
    const { review } = await startRegistration({});
    expect((await review({ publicUrl }, headers)).manifest.redirect_url).toBe(`${origin}/setup/callback`);
  });
});

describe("back from GitHub", () => {
  test("the App is stored, the token is shown once, and the port is free", async () => {
    const { callback, registered, link, settings } = await backFromGitHub();
    const spareConnection = connect(Number(link.port), link.hostname).on("error", () => {});
    conversion().reply(201, created);
    const page = await (await fetch(callback)).text();
    const replays = [callback, link].map((url) =>
      fetch(url).then(
        ({ status }) => status,
        () => "closed",
      ),
    );
    for (const replay of replays) expect(await replay).toBeOneOf([403, "closed"]);

    const credentials = await registered;
    expect(credentials).toEqual({
      appId: 12,
      privateKey: created.pem,
      webhookSecret: created.webhook_secret,
      clientId: created.client_id,
      clientSecret: created.client_secret,
      publicUrl,
      adminToken: expect.stringMatching(/^fxa_/),
    });
    expect(await loadCredentials(settings)).toEqual(credentials);
    expect(page).toContain(credentials.adminToken);
    expect(attribute(page, " href")).toBe(`${created.html_url}/installations/new`);
    expect(page).not.toMatch(/<script>|PRIVATE KEY|signs-/);

    const successor = createServer().listen(Number(link.port), link.hostname);
    await once(successor, "listening");
    successor.close();
    spareConnection.destroy();
  });

  test("a token from the environment is not shown", async () => {
    const adminToken = "chosen-by-the-operator";
    const { callback, registered } = await backFromGitHub({ FIXLOOP_ADMIN_TOKEN: adminToken });
    conversion().reply(201, created);
    expect(await (await fetch(callback)).text()).not.toContain(adminToken);
    expect(await registered).toMatchObject({ adminToken });
  });

  test.each<[string, (request: nock.Interceptor) => unknown]>([
    ["does not know this code", (request) => request.reply(404, { message: "Not Found" })],
    ["answered 422: &lt;b&gt;Spam", (request) => request.reply(422, { message: "<b>Spam" })],
    ["answered 502", (request) => request.reply(502, "<html>Unicorn")],
    ["incomplete: webhook_secret", (request) => request.reply(201, { ...created, webhook_secret: null })],
    ["incomplete: html_url", (request) => request.reply(201, { ...created, html_url: "javascript:alert(1)" })],
    ["Could not reach", (request) => request.replyWithError("socket hang up")],
  ])("a conversion that fails with '%s' can be tried again", async (words, fail) => {
    const { callback, registered, settings } = await backFromGitHub();
    fail(conversion());
    const page = await (await fetch(callback)).text();
    expect(page).toContain(words);
    expect(await loadCredentials(settings)).toBeUndefined();

    conversion().reply(201, created);
    expect((await fetch(new URL(attribute(page, " href"), callback))).status).toBe(200);
    expect(await registered).toMatchObject({ appId: 12, publicUrl });
  });

  test("credentials that could not be written are kept for the retry", async () => {
    const directory = await temporaryDirectory();
    const FIXLOOP_DATA_DIR = join(directory, "data");
    const { callback, registered } = await backFromGitHub({ FIXLOOP_DATA_DIR });
    // A link to nowhere reads as an empty folder, and cannot be written to even by root.
    await rename(FIXLOOP_DATA_DIR, join(directory, "away"));
    await symlink(join(directory, "back"), FIXLOOP_DATA_DIR);
    conversion().reply(201, created);
    expect(await (await fetch(callback)).text()).toContain("Try again");

    await rename(join(directory, "away"), join(directory, "back"));
    expect((await fetch(callback)).status).toBe(200);
    expect(await registered).toMatchObject({ privateKey: created.pem });
  });

  test("a reload during the conversion does not spend the code twice", async () => {
    const { callback, registered } = await backFromGitHub();
    conversion().delay(300).reply(201, created);
    const statuses = await Promise.all([1, 2].map(async () => (await fetch(callback)).status));
    expect(statuses).toContain(200);
    expect(statuses).not.toContain(500);
    expect(await registered).toMatchObject({ appId: 12 });
  });

  test("a shutdown during the conversion still stores the App", async () => {
    const { callback, registered, stopping, settings } = await backFromGitHub();
    conversion()
      .delay(100)
      .reply(201, () => {
        stopping.abort();
        return created;
      });
    expect((await fetch(callback)).status).toBe(200);
    await expect(registered).rejects.toMatchObject({ name: "AbortError" });
    expect(await loadCredentials(settings)).toMatchObject({ appId: 12 });
  });
});

describe("the listener", () => {
  test("closes on abort", async () => {
    const { link, registered, stopping } = await startRegistration({});
    stopping.abort();
    await expect(registered).rejects.toMatchObject({ name: "AbortError" });
    await expect(fetch(link)).rejects.toThrow();
  });

  test("closes when another process registers the App", async () => {
    const { settings, registered } = await startRegistration({});
    await storeCredentials(settings, { appId: 3, privateKey: created.pem, webhookSecret: "elsewhere" });
    expect(await registered).toMatchObject({ appId: 3 });
  });

  test("reports a port that is taken, or a data directory that cannot be written, before giving a link", async () => {
    const { settings, link } = await startRegistration({});
    const file = join(settings.dataDirectory, "file");
    await writeFile(file, "");
    const start = (env: object) =>
      register(
        readSettings({ FIXLOOP_DATA_DIR: settings.dataDirectory, PORT: "0", ...env }),
        expect.unreachable,
        AbortSignal.abort(),
      );
    await expect(start({ PORT: link.port })).rejects.toThrow(/EADDRINUSE/);
    await expect(start({ FIXLOOP_DATA_DIR: file })).rejects.toThrow(/ENOTDIR/);
  });
});
