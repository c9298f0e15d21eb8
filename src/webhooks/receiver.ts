import type { IncomingMessage, ServerResponse } from "node:http";
import { ZodError } from "zod";
import { SECOND } from "../platform/clock.ts";
import { readBody } from "../platform/request-body.ts";
import { describeProblems } from "../protocol/fields.ts";
import type { App } from "../workflows/app.ts";
import { serves } from "../workflows/app.ts";
import { GroupCommit } from "./group-commit.ts";
import { PacedWakes } from "./paced-wakes.ts";
import { type Reduced, reduceDelivery } from "./reduce.ts";

/** GitHub sends nothing larger. */
export const MAX_WEBHOOK_BYTES = 25 * 1024 * 1024;
/** GitHub gives up after ten seconds, and must hear of a failure before that. */
const COMMIT_DEADLINE = 8 * SECOND;

const SIGNATURE = /^sha256=[0-9a-f]{64}$/;
const IDENTIFIER = /^[\w-]{1,100}$/;

type Answer = [status: number, message: string];

/**
 * In place of Probot's middleware, which reads a body of any size, logs it when the signature is wrong, and answers
 * 202 after nine seconds whether or not it was stored.
 */
export function webhookReceiver(app: App): (request: IncomingMessage, response: ServerResponse) => void {
  const inbox = new GroupCommit(app.db);
  const wakes = new PacedWakes(app);

  async function receive(request: IncomingMessage): Promise<Answer> {
    const { "x-github-event": event, "x-github-delivery": id, "x-hub-signature-256": signature } = request.headers;
    if (!matches(signature, SIGNATURE)) return [401, "X-Hub-Signature-256 is missing or malformed."];
    if (!matches(event, IDENTIFIER) || !matches(id, IDENTIFIER))
      return [400, "X-GitHub-Event or X-GitHub-Delivery is missing or malformed."];
    const body = await readBody(request, MAX_WEBHOOK_BYTES);
    if (body === undefined) return [413, "The body is larger than 25 MiB."];
    if (!body || !(await app.github.probot.webhooks.verify(body, signature)))
      return [401, "The signature does not match the body."];

    let reduced: Reduced;
    try {
      reduced = reduceDelivery(event, JSON.parse(body));
    } catch (error) {
      // JSON.parse quotes the body in its message, so that goes nowhere.
      if (error instanceof SyntaxError) return [400, "The body is not valid JSON."];
      if (error instanceof ZodError) return [400, `The payload does not fit its event.\n${describeProblems(error)}`];
      throw error;
    }
    const { repository } = reduced.facts;
    if (repository && !serves(app, repository.full_name)) return [202, "This account is not served."];
    const now = app.clock();
    const stored = inbox.add({ id, ...reduced, received_at: now, due_at: reduced.queue ? now : null });
    await withinDeadline(stored.then(() => wakes.add(reduced)));
    return [202, "Stored."];
  }

  return (request, response) => {
    const answer = ([status, message]: Answer): void => {
      // Not through `writeHead`, after which even this short a body would go out in chunks.
      response.statusCode = status;
      response.setHeader("content-type", "text/plain; charset=utf-8").end(`${message}\n`);
    };
    receive(request).then(answer, (err: unknown) => {
      app.log.error({ err }, "Could not store a delivery");
      answer([503, "The delivery could not be stored. Send it again."]);
    });
  };
}

function matches(header: string | string[] | undefined, shape: RegExp): header is string {
  return typeof header === "string" && shape.test(header);
}

function withinDeadline(commit: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("The database did not answer in time")), COMMIT_DEADLINE);
    commit.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
