import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { timingSafeEqual } from "hono/utils/buffer";
import { ensureAdminToken, storeCredentials } from "../../platform/credentials.ts";
import { readManifest } from "../../platform/manifest.ts";
import { Origin, type Settings } from "../../platform/settings.ts";
import { pageHeaders } from "../layout.ts";
import { unguessable } from "../unguessable.ts";
import { type Choices, type Fields, readChoices } from "./choices.ts";
import { type CreatedApp, completeManifest, convertCode, creationUrl, RETURN_PATH } from "./manifest-flow.ts";
import { donePage, failurePage, forbiddenPage, formPage, reviewPage } from "./pages.ts";

const FORM_PATH = "/setup";
const LARGEST_FORM_BYTES = 16 * 1024;
const NOT_READY = "Fixloop's GitHub App is not registered yet\n";

/** One trip to GitHub and back, found again by its `state`. */
interface Attempt {
  choices: Choices;
  origin: string;
  /** GitHub gives this out once, so a reload, or a retry after a failed write, must not ask again. */
  conversion?: Promise<CreatedApp>;
}

/**
 * The registration site, and the path that opens it. `holdOpen` is called for a request whose answer must reach the
 * browser even though the credentials are stored by then.
 */
export function registrationSite(settings: Settings, holdOpen: (c: Context) => void): { site: Hono; path: string } {
  const key = unguessable();
  const attempts = new Map<string, Attempt>();
  const { publicUrl, webhookProxyUrl } = settings.provided;
  const suggested = { name: readManifest().name, organization: settings.organization, publicUrl, webhookProxyUrl };
  let registered = false;

  const site = new Hono();
  site.use(pageHeaders({ formTarget: settings.github.webUrl, referrers: "no-referrer" }));
  site.notFound((c) => c.html(forbiddenPage(), 403));
  site.get("/healthz", (c) => c.text("ok\n"));
  site.get("/readyz", (c) => c.text(NOT_READY, 503));
  site.post(settings.webhookPath, (c) => c.text(NOT_READY, 503));
  const message = "The App is not registered yet. Open the link that `fixloop serve` printed.";
  site.all("/api/v1/*", (c) => c.json({ error: { code: "not_registered", message } }, 503));

  site.use(
    FORM_PATH,
    async (c, next) => ((await timingSafeEqual(key, c.req.query("key") ?? "")) && !registered ? next() : c.notFound()),
    bodyLimit({ maxSize: LARGEST_FORM_BYTES }),
  );
  site.get(FORM_PATH, (c) => c.html(formPage(suggested)));
  site.post(FORM_PATH, async (c) => {
    const fields: Fields = Object.fromEntries(new URLSearchParams(await c.req.text()));
    const form = readChoices(fields, settings);
    if ("problems" in form) return c.html(formPage(fields, form.problems), 400);
    const { choices } = form;
    const origin = originInUse(c, choices.publicUrl);
    const state = unguessable();
    attempts.set(state, { choices, origin });
    return c.html(reviewPage(choices, completeManifest(choices, origin), creationUrl(settings.github, choices, state)));
  });

  site.get(RETURN_PATH, async (c) => {
    const { state = "", code = "" } = c.req.query();
    const attempt = attempts.get(state);
    if (!attempt || registered || !/^[\w-]+$/.test(code)) return c.notFound();
    holdOpen(c);
    try {
      attempt.conversion ??= convertCode(settings.github, code).catch((error: unknown) => {
        attempt.conversion = undefined;
        throw error;
      });
      const app = await attempt.conversion;
      const adminToken = await ensureAdminToken(settings);
      await storeApp(settings, app, attempt.choices);
      registered = true;
      return c.html(donePage(app, adminToken, attempt.choices.publicUrl ?? attempt.origin, settings));
    } catch (error) {
      // Not a 502, whose body some reverse proxies replace with their own page.
      return c.html(failurePage((error as Error).message, `?${new URLSearchParams({ code, state })}`), 500);
    }
  });

  return { site, path: `${FORM_PATH}?key=${key}` };
}

function storeApp(settings: Settings, app: CreatedApp, { publicUrl, webhookProxyUrl }: Choices): Promise<void> {
  return storeCredentials(settings, {
    appId: app.id,
    privateKey: app.pem,
    webhookSecret: app.webhook_secret,
    clientId: app.client_id,
    clientSecret: app.client_secret,
    publicUrl,
    webhookProxyUrl,
  });
}

/** The origin in the browser's address bar. Forwarding headers can be believed, since the request has the key. */
function originInUse(c: Context, publicUrl: string | undefined): string {
  const direct = new URL(c.req.url);
  const forwarded = (name: string): string | undefined => c.req.header(`x-forwarded-${name}`)?.split(",")[0]?.trim();
  const host = forwarded("host") ?? direct.host;
  if (publicUrl && new URL(publicUrl).host === host) return publicUrl;
  return Origin.safeParse(`${forwarded("proto") ?? "http"}://${host}`).data ?? direct.origin;
}
