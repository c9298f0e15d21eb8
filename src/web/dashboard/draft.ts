import { html } from "hono/html";
import { DRAFT_NAMES } from "../../policy/wording/gates.ts";
import type { Draft, GoalStatus } from "../../protocol/outcome.ts";
import type { Html } from "../layout.ts";
import type { Content } from "./parts.ts";
import { goalPath } from "./paths.ts";

const MOST_LINES = 1000;
const MOST_CHARACTERS = 60_000;

export function draftView(goal: GoalStatus, { kind, text }: Draft, note: Content): Html {
  const lines = text.slice(0, MOST_CHARACTERS).trimEnd().split(/\r?\n/);
  const isWhole = text.length <= MOST_CHARACTERS && lines.length <= MOST_LINES;
  const shown = lines.slice(0, MOST_LINES);
  const marked = (kind === "patch" ? withoutNoise(shown) : shown).map(
    (line) => html`<span class="${kind === "patch" && lineKind(line)}">${visible(line)}\n</span>`,
  );
  const path = `${goalPath(goal)}/drafts/${goal.drafts.findIndex((each) => each.text === text)}`;
  return html`<figure class="draft">
    <figcaption>
      <span>${DRAFT_NAMES[kind]} ${note}</span>
      ${!isWhole && html`<strong>Only a part is shown.</strong>`}
      ${(kind === "patch" || !isWhole) && html`<a href="${path}">Download</a>`}
    </figcaption>
    <pre id="${path}" tabindex="0" role="group" aria-label="${DRAFT_NAMES[kind]}">${marked}</pre>
  </figure>`;
}

/** Code that reads differently than it runs must not get past a reviewer. */
function visible(line: string): string {
  return line.replace(/[^\P{Cc}\t]|[\p{Cf}\p{Zl}\p{Zp}\u115F\u1160\u3164\uFFA0]/gu, (hidden) => {
    return `<U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}

/** Drops the lines of a file's header that only repeat its name or give object ids. */
function withoutNoise(lines: string[]): string[] {
  let inHeader = false;
  return lines.filter((line) => {
    if (/^(?:diff --git|@@) /.test(line)) inHeader = line.startsWith("diff");
    return !(inHeader && /^(?:index|---|\+\+\+) /.test(line));
  });
}

function lineKind(line: string): string {
  if (line.startsWith("diff --git ")) return "file";
  return { "+": "added", "-": "removed", " ": "" }[line.charAt(0)] ?? "muted";
}
