import type { OpenAPIHono, RouteConfig } from "@hono/zod-openapi";
import type { Context } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import { z } from "zod";
import { text } from "../protocol/fields.ts";
import { bearerToken, errors, failure } from "./http.ts";
import { route } from "./route.ts";

/** The handler's value is sent as JSON, unless it is a whole response. */
export type OperatorRoute = (config: RouteConfig, handle: (context: Context) => Promise<object>) => void;

export const GoalParams = z.object({
  owner: text(100),
  repo: text(100),
  number: z.coerce.number().pipe(z.int32().positive()),
});

/** Registers routes that only the operator's token may call. */
export function operatorRouter(api: OpenAPIHono, adminToken: string): OperatorRoute {
  return (config, handle) => {
    const responses = {
      ...config.responses,
      ...errors({ 400: "The request is malformed.", 401: "Not the operator's token." }),
    };
    route(api, { ...config, responses }, async (context) => {
      if (!(await timingSafeEqual(bearerToken(context), adminToken))) {
        throw failure(401, "unauthorized", "This needs the operator's token (FIXLOOP_ADMIN_TOKEN).");
      }
      const reply = await handle(context);
      return reply instanceof Response ? reply : context.json(reply);
    });
  };
}
