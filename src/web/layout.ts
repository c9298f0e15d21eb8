import { createHash } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { html, raw } from "hono/html";
import { CARD_STYLES } from "./styles.ts";

/** Markup from the `html` template, which escapes every value put into it. */
export type Html = ReturnType<typeof html>;

export const BRAND = html`<svg viewBox="0 0 24 24" fill="none" stroke="currentColor" stroke-width="2.4"
  stroke-linecap="round" stroke-linejoin="round" aria-hidden="true"><path d="M21 12a9 9 0 1 1-5-8.1M8.5 11.5l3 3L21 5"/></svg>
  Fixloop`;

export function htmlDocument(title: string, styles: string, body: Html): Html {
  return html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title} · Fixloop</title>
    <style>${raw(styles)}</style>
  </head>
  <body>${body}</body>
</html>`;
}

/** A page that stands alone, with no navigation. */
export function page(title: string, content: Html): Html {
  return htmlDocument(
    title,
    CARD_STYLES,
    html`<header><span class="brand">${BRAND}</span></header><main>${content}</main>`,
  );
}

export interface Allowance {
  /** Beside those of `page`. */
  styles?: string;
  /** It may fetch from here, and nowhere else. */
  script?: string;
  formTarget?: string;
  /** With `no-referrer`, a browser hides the origin of a form's request too. */
  referrers: "no-referrer" | "same-origin";
}

/** Pages load nothing, are never cached or framed, and use only the styles and the script that are named here. */
export function pageHeaders({ styles, script, formTarget, referrers }: Allowance): MiddlewareHandler {
  const hashed = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `style-src ${[CARD_STYLES, styles ?? []].flat().map(hashed).join(" ")}`,
    ...(script ? [`script-src ${hashed(script)}`, "connect-src 'self'"] : []),
    `form-action ${["'self'", formTarget ?? []].flat().join(" ")}`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
  return async (c, next) => {
    await next();
    c.header("Content-Security-Policy", policy);
    c.header("Referrer-Policy", referrers);
    c.header("Cache-Control", "no-store");
    c.header("X-Content-Type-Options", "nosniff");
  };
}
