import { html, raw } from "hono/html";
import MarkdownIt from "markdown-it";
import type { Html } from "../layout.ts";

// Raw HTML stays text, and nothing is left that could load, hide or pose as something else.
const markdown = new MarkdownIt({ html: false }).disable(["link", "image", "reference", "heading", "lheading"]);
markdown.validateLink = (url): boolean => /^https?:\/\//i.test(url);

/** Fixloop's sentences are Markdown, and may quote an agent. */
export function prose(text: string): Html {
  return raw(markdown.render(text));
}

export function phrase(text: string): Html {
  return raw(markdown.renderInline(text));
}

export function sentences(texts: string[]): Html | undefined {
  return texts.length > 0 ? html`<div class="prose">${texts.map(prose)}</div>` : undefined;
}
