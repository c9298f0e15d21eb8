import { html } from "hono/html";
import { gatedGoals, latestGoals } from "../../../kernel/views/board.ts";
import { counted } from "../../../policy/wording/amounts.ts";
import { type GoalView, statusOf, viewGoalById } from "../../../workflows/status.ts";
import type { Html } from "../../layout.ts";
import { askedUntil, decision } from "../decision.ts";
import { ago, empty, goalCard, goalTitle, HOW_TO_START, proofBadge } from "../parts.ts";
import { goalPath } from "../paths.ts";
import { heading, link, shell } from "../shell.ts";
import type { Visit } from "../visit.ts";
import { risks } from "./goal-panels.ts";

const MOST_DECISIONS = 10;
const MOST_READY = 12;

export async function needsYouPage(visit: Visit): Promise<Response> {
  const { app, reader, repositoryIds } = visit;
  const [gated, ready] = await Promise.all([
    gatedGoals(app.db, repositoryIds, MOST_DECISIONS + 1),
    latestGoals(app.db, repositoryIds, ["merge_ready", "review_wait"], MOST_READY),
  ]);
  const decisions: Html[] = [];
  for (const id of gated.slice(0, MOST_DECISIONS))
    decisions.push(await viewGoalById(app, id, reader.sees, (view) => decisionCard(visit, view)));
  const hasMore = gated.length > MOST_DECISIONS;
  const summary = hasMore
    ? html`The ${MOST_DECISIONS} goals that have waited longest for an answer.
        <a href="${link(visit, "/board", { lane: "decision" })}">More are on the board.</a>`
    : `${gated.length === 0 ? "No goal" : counted(gated.length, "goal")} ${gated.length > 1 ? "wait" : "waits"} for an answer.`;
  const nothing = html`Questions appear here as soon as Fixloop has one. ${ready.length === 0 && HOW_TO_START}
    <a href="${link(visit, "/board")}">See the board.</a>`;

  const content = html`<div class="column">
    ${await heading(visit, "Needs you", summary)}
    ${decisions.length > 0 ? decisions : empty("Nothing to decide", nothing)}
    ${
      ready.length > 0 &&
      html`<h2 class="section">To review or merge on GitHub</h2>
        <ul class="plain tiles">${ready.map((goal) => goalCard(goal, app.clock()))}</ul>`
    }
  </div>`;
  return shell(visit, { title: "Needs you", tab: "Needs you" }, content);
}

async function decisionCard(visit: Visit, view: GoalView): Promise<Html> {
  const status = await statusOf(visit.app, view);
  const { repository, issue, proof } = status;
  return html`<article class="card panel decision">
    <p class="muted small">${repository}#${issue} · asked ${ago(askedUntil(view.state), visit.app.clock())}</p>
    <h2><a href="${goalPath(status)}" id="goal-${view.state.goal.id}"><bdi>${goalTitle(status)}</bdi></a></h2>
    ${proof.state !== "none" && !view.state.proposal && html`<p>${proofBadge(proof)} ${proof.summary}</p>`}
    ${risks(status)} ${decision(visit, view.state, status)}
  </article>`;
}
