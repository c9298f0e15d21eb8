import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { timingSafeEqual } from "hono/utils/buffer";
import { Refusal } from "../../github/errors.ts";
import { authorizationUrl, completeSignIn, type SignInAttempt } from "../../github/sign-in.ts";
import { MINUTE } from "../../platform/clock.ts";
import type { Credentials } from "../../platform/credentials.ts";
import type { App } from "../../workflows/app.ts";
import { type Html, page } from "../layout.ts";
import { unguessable } from "../unguessable.ts";
import {
  CALLBACK_PATH,
  HOME,
  OPERATOR_SIGN_IN_PATH,
  ownPage,
  SIGN_IN_PATH,
  SIGN_OUT_PATH,
  withQuery,
} from "./paths.ts";
import { SealedCookie } from "./sealed-cookie.ts";
import type { Sessions } from "./sessions.ts";
import { readForm } from "./visit.ts";

/** GitHub's code lasts no longer. */
const ATTEMPT_LIFETIME = 10 * MINUTE;
/** Anybody can have us ask GitHub about a made-up code. The operator's form does not count, and so stays open. */
export const MAX_OPEN_SIGN_INS = 100;

export function signInRoutes({ clock }: App, sessions: Sessions, { adminToken, publicUrl }: Credentials): Hono {
  const attempts = new SealedCookie<SignInAttempt & { back: string }>({
    name: "fixloop_sign_in",
    secret: sessions.secret,
    lifetimeMs: ATTEMPT_LIFETIME,
    clock,
  });
  let openSignIns = 0;
  const refuse = (c: Context, problem: string, back = HOME): Response | Promise<Response> =>
    c.html(signInPage(sessions, publicUrl, back, problem), 401);

  return new Hono()
    .get(SIGN_IN_PATH, (c) => {
      if (!sessions.client) return refuse(c, "Signing in with GitHub is not set up.");
      const callback = (publicUrl ?? new URL(c.req.url).origin) + CALLBACK_PATH;
      const attempt = { state: unguessable(), verifier: unguessable(), callback, back: ownPage(c.req.query("back")) };
      attempts.set(c, attempt, { secure: callback.startsWith("https:") });
      return c.redirect(authorizationUrl(sessions.client, attempt, c.req.query("login")));
    })
    .get(CALLBACK_PATH, async (c) => {
      const [attempt, { state, code }] = [attempts.get(c), c.req.query()];
      if (!sessions.client || !attempt || state !== attempt.state)
        return refuse(c, "This sign-in did not begin in this browser, or took too long. Try again.");
      if (openSignIns === MAX_OPEN_SIGN_INS) {
        const busy = signInPage(sessions, publicUrl, attempt.back, "Too many sign-ins are under way. Try again.");
        return c.html(busy, 429, { "retry-after": "1" });
      }
      attempts.clear(c);
      if (!code) return refuse(c, "GitHub did not sign you in.", attempt.back);
      openSignIns++;
      try {
        const session = await completeSignIn(sessions.client, attempt, code);
        sessions.cookie.set(c, session, { secure: attempt.callback.startsWith("https:") });
        return c.redirect(attempt.back);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return refuse(c, error.message, attempt.back);
      } finally {
        openSignIns--;
      }
    })
    .post(OPERATOR_SIGN_IN_PATH, async (c) => {
      const { token = "", back } = await readForm(c);
      if (!(await timingSafeEqual(token.trim(), adminToken)))
        return refuse(c, "That is not the operator's token.", ownPage(back));
      sessions.cookie.set(c, "operator", { secure: c.req.header("origin")?.startsWith("https:") ?? false });
      return c.redirect(ownPage(back), 303);
    })
    .post(SIGN_OUT_PATH, async (c) => {
      await sessions.end(c);
      return c.redirect(HOME, 303);
    });
}

/** The trip to GitHub begins at the public address, since that is where it ends and its cookie is needed. */
export function signInPage({ client }: Sessions, publicUrl: string | undefined, back: string, problem?: string): Html {
  const withGitHub = client
    ? html`<p class="muted">You will see the repositories in which you have a role, and can act where you can write.</p>
        <p class="actions">
          <a class="button" href="${withQuery((publicUrl ?? "") + SIGN_IN_PATH, { back })}">Sign in with GitHub</a>
        </p>`
    : html`<p class="muted">
        To let people sign in with GitHub, set <code>GITHUB_CLIENT_ID</code> and <code>GITHUB_CLIENT_SECRET</code>.
      </p>`;
  return page(
    "Sign in",
    html`<div class="card">
      <h1>Sign in</h1>
      ${problem && html`<p class="notice" role="alert">${problem}</p>`} ${withGitHub}
      <h2>Or as the operator</h2>
      <form method="post" action="${OPERATOR_SIGN_IN_PATH}">
        <input type="hidden" name="back" value="${back}">
        <label for="token">Operator's token</label>
        <input id="token" name="token" type="password" required autocomplete="current-password" aria-describedby="where">
        <p class="hint" id="where">
          <code>FIXLOOP_ADMIN_TOKEN</code>, or <code>credentials/admin-token</code> in the data directory. It sees everything.
        </p>
        <p class="actions"><button class="button">Sign in with the token</button></p>
      </form>
    </div>`,
  );
}
