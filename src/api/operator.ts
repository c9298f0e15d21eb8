import type { Context } from "hono";
import { z } from "zod";
import { locateRepository } from "../github/access.ts";
import { listGoals } from "../kernel/goals.ts";
import { createToken, listTokens } from "../kernel/tokens.ts";
import { reviewPacket } from "../policy/wording/review-packet.ts";
import { Explanation } from "../protocol/explanation.ts";
import { text } from "../protocol/fields.ts";
import { GoalStatus } from "../protocol/outcome.ts";
import { GoalSummary } from "../protocol/status.ts";
import { Handoff } from "../protocol/story.ts";
import { NewToken, TokenInfo, TokenRequest } from "../protocol/token.ts";
import type { App } from "../workflows/app.ts";
import { explainPullRequest } from "../workflows/explain.ts";
import { type GoalView, SEES_ALL, statusOf, viewGoal } from "../workflows/status.ts";
import { THE_OPERATOR } from "../workflows/views/reader.ts";
import { storyOf } from "../workflows/views/story.ts";
import { withdrawTokens } from "../workflows/withdraw-tokens.ts";
import { errors, failure, json, notInstalled, readJson, valid } from "./http.ts";
import { GoalParams, type OperatorRoute } from "./operator-route.ts";

const TokenParams = z.object({ name: text(64) });
const GoalQuery = z.object({ limit: z.coerce.number().pipe(z.int().min(1).max(10_000)).default(100) });

/** What the operator's token may call. */
export function operatorRoutes(operatorRoute: OperatorRoute, app: App): void {
  async function ofGoal(context: Context, show: (view: GoalView) => Promise<object>): Promise<object> {
    const { owner, repo, number } = valid(GoalParams, context.req.param());
    const shown = await viewGoal(app, { repository: `${owner}/${repo}`, issue: number }, SEES_ALL, show);
    if (!shown) throw failure(404, "unknown_goal", `Fixloop has no goal for ${owner}/${repo}#${number}.`);
    return shown;
  }

  operatorRoute(
    {
      method: "get",
      path: "/goals",
      summary: "List goals: open ones first, then the latest",
      request: { query: GoalQuery },
      responses: { 200: json("The goals.", z.array(GoalSummary)) },
    },
    (context) => listGoals(app.db, valid(GoalQuery, context.req.query()).limit),
  );
  operatorRoute(
    {
      method: "get",
      path: "/goals/{owner}/{repo}/{number}",
      summary: "Where the goal of an issue or pull request stands",
      request: { params: GoalParams },
      responses: { 200: json("The goal.", GoalStatus), ...errors({ 404: "There is no goal." }) },
    },
    (context) => ofGoal(context, (view) => statusOf(app, view)),
  );
  operatorRoute(
    {
      method: "get",
      path: "/goals/{owner}/{repo}/{number}/handoff",
      summary: "A goal's whole story, and the same as a review packet",
      request: { params: GoalParams },
      responses: { 200: json("The story.", Handoff), ...errors({ 404: "There is no goal." }) },
    },
    (context) =>
      ofGoal(context, async (view) => {
        const story = await storyOf(app, view, THE_OPERATOR);
        return { ...story, packet: reviewPacket(story) };
      }),
  );
  operatorRoute(
    {
      method: "get",
      path: "/explanations/{owner}/{repo}/{number}",
      summary: "What a pull request needs next, and why",
      request: { params: GoalParams },
      responses: { 200: json("The decision.", Explanation), ...errors({ 404: "There is no such pull request." }) },
    },
    async (context) => {
      const { owner, repo, number } = valid(GoalParams, context.req.param());
      const explanation = await explainPullRequest(app, `${owner}/${repo}`, number);
      if (!explanation)
        throw failure(404, "unknown_pull_request", `Fixloop sees no pull request for ${owner}/${repo}#${number}.`);
      return explanation;
    },
  );
  operatorRoute(
    {
      method: "post",
      path: "/tokens",
      summary: "Create an agent's token",
      request: { body: json("Its name and scope.", TokenRequest) },
      responses: { 200: json("The token.", NewToken), ...errors({ 404: "The App is not installed on a repository." }) },
    },
    async (context) => {
      const { repositories: names, ...scope } = valid(TokenRequest, await readJson(context));
      const repositories = names && (await Promise.all(names.map((name) => installedRepository(app, name))));
      return createToken(app.db, { ...scope, repositories }, app.clock());
    },
  );
  operatorRoute(
    {
      method: "get",
      path: "/tokens",
      summary: "List agents' tokens",
      responses: { 200: json("The tokens.", z.array(TokenInfo)) },
    },
    () => listTokens(app.db),
  );
  operatorRoute(
    {
      method: "delete",
      path: "/tokens/{name}",
      summary: "Revoke the token with this id, or all with this name",
      request: { params: TokenParams },
      responses: { 200: json("What was revoked.", z.array(TokenInfo)), ...errors({ 404: "There is no such token." }) },
    },
    async (context) => {
      const revoked = await withdrawTokens(app, valid(TokenParams, context.req.param()).name);
      if (revoked.length === 0)
        throw failure(404, "unknown_token", "No token has that name or id. See `fixloop token list`.");
      return revoked;
    },
  );
}

async function installedRepository({ github }: App, name: string): Promise<{ id: number; name: string }> {
  const found = await locateRepository(github, name);
  if (!found) throw notInstalled(name);
  return { id: found.id, name: found.full_name };
}
