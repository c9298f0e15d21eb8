import type { Context } from "hono";
import { type OAuthClient, reachOf, revokeToken, SignedOut } from "../../github/sign-in.ts";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import type { Credentials } from "../../platform/credentials.ts";
import type { App } from "../../workflows/app.ts";
import { person, type Reader, THE_OPERATOR } from "../../workflows/views/reader.ts";
import { SealedCookie } from "./sealed-cookie.ts";

export type Session = "operator" | { login: string; token: string };

/** As long as GitHub's token lasts. */
const SESSION_LIFETIME = 8 * 60 * MINUTE;
/** Keeps somebody with thousands of repositories to a quarter of their 5,000 calls an hour. */
const TRUST_PER_CALL = 3 * SECOND;

/** Who is signed in, and what GitHub said a moment ago that they may see. */
export class Sessions {
  /** Absent if the App's client id and secret are not known, which leaves only the operator's way in. */
  readonly client: OAuthClient | undefined;
  readonly cookie: SealedCookie<Session>;
  readonly secret: string;
  readonly #app: App;
  readonly #readers = new Map<string, Promise<Reader>>();

  constructor(app: App, { clientId, clientSecret, adminToken, privateKey }: Credentials) {
    const { webUrl, apiUrl } = app.github;
    this.#app = app;
    this.client = clientId && clientSecret ? { webUrl, apiUrl, clientId, clientSecret } : undefined;
    // A new operator's token signs everybody out, and a weak one cannot be guessed from a cookie.
    this.secret = adminToken + privateKey;
    this.cookie = new SealedCookie({
      name: "fixloop_session",
      secret: this.secret,
      lifetimeMs: SESSION_LIFETIME,
      clock: app.clock,
    });
  }

  /** Rejects if GitHub cannot say what they may see. */
  async reader(c: Context): Promise<Reader | undefined> {
    const session = this.cookie.get(c);
    if (session === "operator") return THE_OPERATOR;
    if (!session || !this.client) return undefined;
    try {
      return await (this.#readers.get(session.token) ?? this.#ask(this.client, session));
    } catch (error) {
      if (error instanceof SignedOut) return undefined;
      throw error;
    }
  }

  /** Revoking the token also ends any copy of the cookie. */
  async end(c: Context): Promise<void> {
    const session = this.cookie.get(c);
    this.cookie.clear(c);
    if (typeof session !== "object" || !this.client) return;
    await revokeToken(this.client, session.token).catch((err: unknown) => {
      this.#app.log.warn({ err }, "Could not revoke a person's token");
    });
    this.#readers.delete(session.token);
  }

  #ask(client: OAuthClient, { login, token }: Exclude<Session, string>): Promise<Reader> {
    const forget = (): void => void this.#readers.delete(token);
    const reader = reachOf(client, token).then(({ reach, calls }) => {
      const { accessMs } = this.#app.timers;
      setTimeout(forget, accessMs * Math.max(1, (calls * TRUST_PER_CALL) / MINUTE)).unref();
      return person(login, reach);
    });
    reader.catch(forget);
    this.#readers.set(token, reader);
    return reader;
  }
}
