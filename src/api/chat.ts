import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { readBody } from "../platform/request-body.ts";
import type { App } from "../workflows/app.ts";
import { acceptChatMessage } from "../workflows/chat-inbox.ts";
import { failure } from "./http.ts";

export const MAX_EVENT_BYTES = 1024 * 1024;

/** Where Lark and Slack deliver their events. A message is stored before it is acknowledged. */
export function chatRoutes(app: App): Hono {
  return new Hono().post("/:provider", async (context) => {
    const provider = app.chat.providers.find(({ name }) => name === context.req.param("provider"));
    if (!provider) throw failure(404, "unknown_route", "That chat provider is not configured.");
    const body = await readBody((context.env as HttpBindings).incoming, MAX_EVENT_BYTES);
    if (body === undefined) throw failure(413, "too_large", `The body is larger than ${MAX_EVENT_BYTES} bytes.`);
    const { status, reply, message } = await provider.receive(context.req.header(), body, app.clock());
    if (message) await acceptChatMessage(app, provider, message);
    return Response.json(reply, { status });
  });
}
