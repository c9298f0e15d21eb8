import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { HonoAdapter } from "@bull-board/hono";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { App } from "../workflows/app.ts";

const SELF = ["'self'"];
const POLICY = {
  defaultSrc: SELF,
  // The board styles its elements inline.
  styleSrc: [...SELF, "'unsafe-inline'"],
  imgSrc: [...SELF, "data:"],
  baseUri: SELF,
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

/** The page as it comes asks Google for fonts. */
const OUTSIDE_LINK = /<link [^>]*href="(?:https?:)?\/\/[^>]*>/g;

/** Jobs own nothing, so there is nothing to mend here, and only reads get through. */
export function queueBoard({ queues }: App, path: string): Hono {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(path);
  createBullBoard({
    queues: queues.inspect().map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    serverAdapter,
    // The embedded workers have no connections of their own, so the board would say that there are none.
    options: { uiConfig: { boardTitle: "Fixloop queues", showWorkers: false } },
  });
  return new Hono()
    .use(
      secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false }),
      readOnly,
      withoutOutsideLinks,
    )
    .route(path, serverAdapter.registerPlugin())
    .get(`${path}/`, (context) => context.redirect(path));
}

const readOnly: MiddlewareHandler = async (context, next) =>
  ["GET", "HEAD"].includes(context.req.method)
    ? next()
    : context.text("The queue dashboard is read-only.\n", 405, { allow: "GET, HEAD" });

const withoutOutsideLinks: MiddlewareHandler = async (context, next) => {
  await next();
  if (!context.res.headers.get("content-type")?.startsWith("text/html")) return;
  context.res = new Response((await context.res.text()).replace(OUTSIDE_LINK, ""), context.res);
};
