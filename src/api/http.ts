import { finished } from "node:stream";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";
import { readBody } from "../platform/request-body.ts";
import { describeProblems } from "../protocol/fields.ts";
import { ApiError, MAX_PATCH_BYTES } from "../protocol/result.ts";
import { countValues } from "./count-values.ts";
import type { Quota } from "./quotas.ts";

declare module "hono" {
  interface ContextVariableMap {
    /** Set once an agent's token is accepted. */
    quota?: Quota;
  }
}

/** Room for the largest patch in base64, and its result. */
export const MAX_BODY_BYTES = 2 * MAX_PATCH_BYTES;
/** A value of two bytes costs hundreds once it is parsed and has been complained about. */
export const MAX_BODY_VALUES = 10_000;

export function failure(
  status: ContentfulStatusCode,
  code: string,
  message: string,
  headers?: Record<string, string>,
): HTTPException {
  const body: ApiError = { error: { code, message } };
  return new HTTPException(status, { res: Response.json(body, { status, headers }) });
}

export function notInstalled(name: string): HTTPException {
  return failure(404, "unknown_repository", `The App is not installed on ${name}, or does not serve it.`);
}

export function bearerToken(context: Context): string {
  return /^bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1] ?? "";
}

/** Also when the caller hangs up, or has done so already. */
export function whenAnswered(context: Context, then: () => void): void {
  finished((context.env as HttpBindings).outgoing, then);
}

/** Whatever the content type says, and an empty body is `{}`: both are how people call an API from a shell. */
export async function readJson(context: Context): Promise<unknown> {
  const text = await readBody((context.env as HttpBindings).incoming, MAX_BODY_BYTES);
  if (text === undefined) throw failure(413, "too_large", `The body is larger than ${MAX_BODY_BYTES} bytes.`);
  const quota = context.get("quota");
  if (quota) whenAnswered(context, quota.hold(text.length));
  if (countValues(text) > MAX_BODY_VALUES)
    throw failure(413, "too_large", `The body has more than ${MAX_BODY_VALUES} JSON values.`);
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    throw failure(400, "invalid_request", "The body is not valid JSON.");
  }
}

export function valid<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw failure(400, "invalid_request", describeProblems(parsed.error));
  return parsed.data;
}

export interface JsonContent {
  description: string;
  content: { "application/json": { schema: z.ZodType } };
}

/** A body or reply, for the OpenAPI document. */
export function json(description: string, schema: z.ZodType): JsonContent {
  return { description, content: { "application/json": { schema } } };
}

export function errors(descriptions: Record<number, string>): Record<number, JsonContent> {
  return Object.fromEntries(
    Object.entries(descriptions).map(([status, description]) => [status, json(description, ApiError)]),
  );
}
