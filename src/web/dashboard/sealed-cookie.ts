import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { type Clock, SECOND } from "../../platform/clock.ts";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

interface Terms {
  name: string;
  secret: string;
  lifetimeMs: number;
  clock: Clock;
}

/** A value that the browser keeps but can neither read nor change. So any process can serve it, and we store nothing. */
export class SealedCookie<Value> {
  readonly #terms: Terms;
  readonly #key: Buffer;

  constructor(terms: Terms) {
    this.#terms = terms;
    this.#key = Buffer.from(hkdfSync("sha256", terms.secret, "", terms.name, 32));
  }

  set(c: Context, value: Value, { secure }: { secure: boolean }): void {
    const { name, lifetimeMs, clock } = this.#terms;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const text = JSON.stringify({ value, until: clock().getTime() + lifetimeMs });
    const sealed = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
    // Lax, or the browser would not send it on arriving from GitHub.
    setCookie(c, name, sealed.toString("base64url"), {
      httpOnly: true,
      sameSite: "Lax",
      secure,
      maxAge: lifetimeMs / SECOND,
    });
  }

  get(c: Context): Value | undefined {
    const sealed = Buffer.from(getCookie(c, this.#terms.name) ?? "", "base64url");
    try {
      const decipher = createDecipheriv(CIPHER, this.#key, sealed.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
      const text = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      const { value, until } = JSON.parse(text.toString()) as { value: Value; until: number };
      return until > this.#terms.clock().getTime() ? value : undefined;
    } catch {
      return undefined;
    }
  }

  clear(c: Context): void {
    deleteCookie(c, this.#terms.name);
  }
}
