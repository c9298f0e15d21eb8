import type { Context } from "hono";
import { z } from "zod";
import { Refusal } from "../github/errors.ts";
import { advanceGap, listGaps } from "../kernel/capability-gaps.ts";
import { findRepositoryByName } from "../kernel/repositories.ts";
import { transact } from "../kernel/transaction.ts";
import { MAX_GUIDANCE } from "../policy/commands/table.ts";
import { RepositoryName, text } from "../protocol/fields.ts";
import { CapabilityGap, OpenGate } from "../protocol/status.ts";
import type { App } from "../workflows/app.ts";
import { giveOrder, openGates, pauseAll } from "../workflows/operator-orders.ts";
import { errors, failure, json, notInstalled, readJson, valid } from "./http.ts";
import type { OperatorRoute } from "./operator-route.ts";
import { GoalParams } from "./operator-route.ts";

const CommandRequest = z.object({
  command: text(2 * MAX_GUIDANCE)
    .min(1)
    .describe("What would follow `/fixloop` in a comment."),
});
const CommandReply = z.object({ reply: z.string().describe("Empty if the command simply worked.") });
const Pause = z.object({
  target: text(140)
    .regex(/^[\w-]+(\/[\w.-]+)?$/, "Expected OWNER or OWNER/REPO")
    .describe("An account, or one repository."),
  paused: z.boolean(),
});
const FixedGap = z.object({ repository: RepositoryName, name: text(100).toLowerCase() });
const MOST_GAPS = 1000;

/** What maintainers do by comment, and what only the operator can. */
export function steeringRoutes(operatorRoute: OperatorRoute, app: App): void {
  operatorRoute(
    {
      method: "post",
      path: "/goals/{owner}/{repo}/{number}/commands",
      summary: "Give a command on an issue or pull request",
      request: { params: GoalParams, body: json("The command.", CommandRequest) },
      responses: { 200: json("The answer.", CommandReply), ...errors({ 404: "The App is not installed there." }) },
    },
    (context) => command(app, context),
  );
  operatorRoute(
    {
      method: "get",
      path: "/gates",
      summary: "List the open gates",
      responses: { 200: json("The gates.", z.array(OpenGate)) },
    },
    () => openGates(app),
  );
  operatorRoute(
    {
      method: "put",
      path: "/pauses",
      summary: "Pause or resume a repository or an installation",
      request: { body: json("What to pause.", Pause) },
      responses: { 200: json("As it now is.", Pause), ...errors({ 404: "The App is not installed there." }) },
    },
    async (context) => {
      const pause = valid(Pause, await readJson(context));
      if (!(await pauseAll(app, pause.target, pause.paused))) throw notInstalled(pause.target);
      return pause;
    },
  );
  operatorRoute(
    {
      method: "get",
      path: "/gaps",
      summary: "List what agents have lacked",
      responses: { 200: json("The gaps.", z.array(CapabilityGap)) },
    },
    () => listGaps(app.db, MOST_GAPS),
  );
  operatorRoute(
    {
      method: "post",
      path: "/gaps/fixed",
      summary: "Say that a gap is fixed, for a later turn to confirm",
      request: { body: json("The gap.", FixedGap) },
      responses: { 200: json("The gap.", FixedGap), ...errors({ 404: "No such gap is open." }) },
    },
    async (context) => {
      const gap = valid(FixedGap, await readJson(context));
      const home = await findRepositoryByName(app.db, gap.repository);
      if (home && (await transact(app, (tx) => advanceGap(tx, home.id, gap.name, "fixed")))) return gap;
      throw failure(404, "unknown_gap", "No such gap is open. See `fixloop gaps`.");
    },
  );
}

async function command(app: App, context: Context): Promise<object> {
  const { owner, repo, number } = valid(GoalParams, context.req.param());
  const { command: words } = valid(CommandRequest, await readJson(context));
  const answer = await giveOrder(app, `${owner}/${repo}`, number, words).catch((error: unknown) => {
    throw error instanceof Refusal ? failure(400, "refused", error.message) : error;
  });
  if (!answer) throw notInstalled(`${owner}/${repo}`);
  return answer;
}
