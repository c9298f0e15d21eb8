import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";
import { findRepositoryByName } from "../../kernel/repositories.ts";
import type { RepositoryIds } from "../../kernel/scope.ts";
import { readBody } from "../../platform/request-body.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { describeProblems } from "../../protocol/fields.ts";
import type { App } from "../../workflows/app.ts";
import type { Reader } from "../../workflows/views/reader.ts";

export const LARGEST_FORM_BYTES = 64 * 1024;

/** One request by somebody who is signed in. */
export interface Visit {
  app: App;
  c: Context;
  reader: Reader;
  /** The one that the page is narrowed to. */
  repository: Repository | undefined;
  /** All that the page may be about. */
  repositoryIds: RepositoryIds;
}

export type Page = (visit: Visit) => Promise<Response>;

/** Shown as a page of its own. The message is Markdown. */
export class Problem extends Error {
  readonly status: ContentfulStatusCode;

  constructor(status: ContentfulStatusCode, message: string) {
    super(message);
    this.status = status;
  }
}

/** The same for what does not exist and for what the reader may not see. */
export function notFound(): Problem {
  return new Problem(404, "There is nothing here, or you have no access to it.");
}

export function notAWriter(): Problem {
  return new Problem(403, "That takes write access to the repository.");
}

export async function startVisit(app: App, c: Context, reader: Reader): Promise<Visit> {
  const name = c.req.query("repository");
  if (!name) return { app, c, reader, repository: undefined, repositoryIds: reader.repositoryIds };
  const repository = /^[\w.-]+\/[\w.-]+$/.test(name) ? await findRepositoryByName(app.db, name) : undefined;
  if (!repository || !reader.sees(repository.id)) throw notFound();
  return { app, c, reader, repository, repositoryIds: [repository.id] };
}

export async function readForm(c: Context): Promise<Record<string, string | undefined>> {
  const body = await readBody((c.env as HttpBindings).incoming, LARGEST_FORM_BYTES);
  if (body === undefined) throw new Problem(413, `The form is larger than ${LARGEST_FORM_BYTES} bytes.`);
  return Object.fromEntries(new URLSearchParams(body));
}

export function checked<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new Problem(400, describeProblems(parsed.error));
  return parsed.data;
}

export function download(c: Context, name: `${string}.${keyof typeof MEDIA_TYPES}`, content: string): Response {
  const type = MEDIA_TYPES[name.slice(name.lastIndexOf(".") + 1) as keyof typeof MEDIA_TYPES];
  const headers = { "content-type": `${type}; charset=utf-8`, "content-disposition": `attachment; filename="${name}"` };
  return c.body(content, 200, headers);
}

const MEDIA_TYPES = {
  csv: "text/csv",
  json: "application/json",
  md: "text/markdown",
  mmd: "text/plain",
  txt: "text/plain",
};
