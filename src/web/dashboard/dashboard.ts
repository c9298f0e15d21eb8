import { type Context, Hono } from "hono";
import { csrf } from "hono/csrf";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { Refusal } from "../../github/errors.ts";
import type { Credentials } from "../../platform/credentials.ts";
import type { App } from "../../workflows/app.ts";
import { page, pageHeaders } from "../layout.ts";
import { changeStream } from "./change-stream.ts";
import { LIVE_SCRIPT } from "./live-script.ts";
import { boardCsv, boardPage } from "./pages/board.ts";
import { capacityPage } from "./pages/capacity.ts";
import { takeCommand } from "./pages/commands.ts";
import { goalDraft, goalPacket, goalPage } from "./pages/goal.ts";
import { graphPage, graphSource } from "./pages/graph.ts";
import { forget, memoryPage } from "./pages/memory.ts";
import { metricsExport, metricsPage } from "./pages/metrics.ts";
import { needsYouPage } from "./pages/needs-you.ts";
import { CHANGES_PATH, HOME, ownPage } from "./paths.ts";
import { prose } from "./prose.ts";
import { Sessions } from "./sessions.ts";
import { currentPage } from "./shell.ts";
import { signInPage, signInRoutes } from "./sign-in.ts";
import { DASHBOARD_STYLES } from "./styles.ts";
import { notFound, type Page, Problem, startVisit } from "./visit.ts";

const GOAL = "/goals/:owner/:repo/:number";

/** No page can be reached but through this table, and so none without a reader. */
const PAGES: [method: "GET" | "POST", path: string, page: Page][] = [
  ["GET", "", needsYouPage],
  ["GET", "/board", boardPage],
  ["GET", "/board.csv", boardCsv],
  ["GET", GOAL, goalPage],
  ["POST", GOAL, takeCommand],
  ["GET", `${GOAL}/handoff.md`, goalPacket],
  ["GET", `${GOAL}/drafts/:index`, goalDraft],
  ["GET", "/capacity", capacityPage],
  ["GET", "/metrics", metricsPage],
  ["GET", "/metrics/:file", metricsExport],
  ["GET", "/memory", memoryPage],
  ["POST", "/memory", forget],
  ["GET", "/graph", graphPage],
  ["GET", "/graph.mmd", graphSource],
  ["GET", "/*", (): Promise<Response> => Promise.reject(notFound())],
];

/** The pages for people. `closing` ends their streams, which would otherwise hold up a shutdown. */
export function dashboard(app: App, credentials: Credentials, closing: AbortSignal): Hono {
  const { publicUrl } = credentials;
  const sessions = new Sessions(app, credentials);
  const signedIn =
    (show: Page) =>
    async (c: Context): Promise<Response> => {
      const reader = await sessions.reader(c);
      if (reader) return show(await startVisit(app, c, reader));
      return c.html(signInPage(sessions, publicUrl, ownPage(currentPage(c))), 401);
    };

  const site = new Hono();
  const headers = pageHeaders({ styles: DASHBOARD_STYLES, script: LIVE_SCRIPT, referrers: "same-origin" });
  const ownForms = csrf({ origin: (origin, c) => origin === publicUrl || origin === new URL(c.req.url).origin });
  for (const paths of [`${HOME}/*`, "/auth/*"]) site.use(paths, headers, ownForms);
  site.get("/", (c) => c.redirect(HOME));
  site.route("/", signInRoutes(app, sessions, credentials));
  site.get(CHANGES_PATH, signedIn(changeStream(app, sessions, closing)));
  for (const [method, path, show] of PAGES) site.on(method, HOME + path, signedIn(show));
  return site.onError((err, c) => {
    const { status, message } = asProblem(app, err, c);
    const content = html`<div class="card">
      <h1>${status === 404 ? "Not found" : "That did not work"}</h1>
      ${prose(message)}
      <p class="actions"><a class="button" href="${HOME}">Back to the dashboard</a></p>
    </div>`;
    return c.html(page("Problem", content), status);
  });
}

function asProblem({ log }: App, err: Error, c: Context): Problem {
  if (err instanceof Problem) return err;
  if (err instanceof Refusal) return new Problem(409, err.message);
  if (err instanceof HTTPException) return new Problem(err.status, "The form was not sent from this dashboard.");
  log.error({ err, route: c.req.routePath }, "Page failed");
  return new Problem(503, "Fixloop could not reach GitHub or its database. Try again in a moment.");
}
