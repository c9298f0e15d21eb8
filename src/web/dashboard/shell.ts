import type { Context } from "hono";
import { html, raw } from "hono/html";
import { repositoryNamesIn } from "../../kernel/views/board.ts";
import { BRAND, type Html, htmlDocument } from "../layout.ts";
import { LIVE_SCRIPT } from "./live-script.ts";
import { HOME, SIGN_OUT_PATH, withQuery } from "./paths.ts";
import { DASHBOARD_STYLES } from "./styles.ts";
import type { Visit } from "./visit.ts";

const TABS = {
  "Needs you": "",
  Board: "/board",
  Graph: "/graph",
  Metrics: "/metrics",
  Capacity: "/capacity",
  Memory: "/memory",
};
const MOST_SUGGESTIONS = 500;

interface Frame {
  title: string;
  tab: keyof typeof TABS;
  /** Whether it follows changes to goals. */
  live?: boolean;
}

export function currentPage(c: Context): string {
  const { pathname, search } = new URL(c.req.url);
  return pathname + search;
}

/** A link that keeps to the repository that the visit is narrowed to. */
export function link({ repository }: Visit, path: string, query: Parameters<typeof withQuery>[1] = {}): string {
  return withQuery(HOME + path, { repository: repository?.full_name, ...query });
}

export async function shell(visit: Visit, { title, tab, live = true }: Frame, content: Html): Promise<Response> {
  const tabs = Object.entries(TABS).map(
    ([name, path]) =>
      html`<a href="${link(visit, path)}" aria-current="${name === tab ? "page" : "false"}">${name}</a>`,
  );
  const body = html`<a class="skip" href="#main">Skip to the content</a>
    <header>
      <a class="brand" href="${HOME}">${BRAND}</a>
      <nav aria-label="Pages">${tabs}</nav>
      <form method="post" action="${SIGN_OUT_PATH}" class="account">
        <span class="badge attention when-offline" role="status">Reconnecting</span>
        <span class="muted">${visit.reader.login}</span> <button class="quiet">Sign out</button>
      </form>
    </header>
    <main id="main" ${live && "data-live"}>${content}</main>
    <script type="module">${raw(LIVE_SCRIPT)}</script>`;
  return visit.c.html(htmlDocument(title, DASHBOARD_STYLES, body));
}

/** The page's heading, beside the choice of a repository and any `controls` of its own. */
export async function heading(visit: Visit, title: string, summary: Html | string, controls?: Html): Promise<Html> {
  const { app, reader, repository } = visit;
  const known = await repositoryNamesIn(app.db, reader.repositoryIds, MOST_SUGGESTIONS);
  const options = [...new Set([...known, repository?.full_name ?? []].flat())].map(
    (name) => html`<option ${name === repository?.full_name && "selected"}>${name}</option>`,
  );
  return html`<div class="heading">
    <div><h1>${title}</h1><p class="muted">${summary}</p></div>
    <form class="filter">
      <select name="repository" id="repository" aria-label="Repository"><option value="">All repositories</option>${options}</select>
      ${controls} <button class="quiet" id="show">Show</button>
    </form>
  </div>`;
}
