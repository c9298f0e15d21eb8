import { html } from "hono/html";
import type { GoalState } from "../../../policy/goal/state.ts";
import { capitalised } from "../../../policy/wording/amounts.ts";
import { reviewPacket } from "../../../policy/wording/review-packet.ts";
import { GoalReference } from "../../../protocol/status.ts";
import type { GoalStory } from "../../../protocol/story.ts";
import { type GoalView, statusOf, viewGoal } from "../../../workflows/status.ts";
import { storyOf } from "../../../workflows/views/story.ts";
import type { Html } from "../../layout.ts";
import { commandButton, commandForm, decision } from "../decision.ts";
import { ago, goalTitle, panel, stageBadge } from "../parts.ts";
import { goalPath } from "../paths.ts";
import { phrase, sentences } from "../prose.ts";
import { shell } from "../shell.ts";
import { download, notFound, type Visit } from "../visit.ts";
import {
  accountPanel,
  authorityPanels,
  factsPanel,
  proofPanel,
  pullRequestPanel,
  timelinePanel,
} from "./goal-panels.ts";

export async function withGoal<Result>(
  { app, c, reader }: Visit,
  show: (view: GoalView) => Promise<Result>,
): Promise<Result> {
  const { owner, repo, number } = c.req.param();
  const { data: reference } = GoalReference.safeParse({ repository: `${owner}/${repo}`, issue: Number(number) });
  const shown = reference && (await viewGoal(app, reference, reader.sees, show));
  if (!shown) throw notFound();
  return shown;
}

export async function goalPage(visit: Visit): Promise<Response> {
  const { app, reader } = visit;
  const { state, story } = await withGoal(visit, async (view) => ({
    ...view,
    story: await storyOf(app, view, reader),
  }));
  const { repository, issue, links, pullRequest } = story;
  const now = app.clock();
  const content = html`<div class="heading">
      <div>
        <p class="muted">${repository}#${issue} · changed ${ago(story.changedAt, now)}</p>
        <h1><bdi>${goalTitle(story)}</bdi> ${stageBadge(story.stage)}</h1>
      </div>
      <p class="buttons">
        ${pullRequest !== issue && html`<a class="quiet" id="issue" href="${links.issue}">Issue #${issue}</a>`}
        ${links.pullRequest && html`<a class="quiet" id="pull" href="${links.pullRequest}">Pull request #${pullRequest}</a>`}
        <a class="quiet" id="packet" href="${goalPath(story)}/handoff.md">Review packet</a>
      </p>
    </div>
    <div class="split">
      <div>${standing(visit, state, story)} ${proofPanel(story)} ${accountPanel(story)} ${timelinePanel(story, now)}</div>
      <div>${factsPanel(story)} ${pullRequestPanel(story)}</div>
    </div>
    ${authorityPanels(story, now)}`;
  return shell(visit, { title: `${repository}#${issue}`, tab: "Board" }, content);
}

export async function goalPacket(visit: Visit): Promise<Response> {
  const story = await withGoal(visit, (view) => storyOf(visit.app, view, visit.reader));
  return download(visit.c, `handoff-${story.issue}.md`, reviewPacket(story));
}

export async function goalDraft(visit: Visit): Promise<Response> {
  const { issue, drafts } = await withGoal(visit, (view) => statusOf(visit.app, view));
  const draft = drafts[Number(visit.c.req.param("index"))];
  if (!draft) throw notFound();
  return download(visit.c, `${draft.kind}-${issue}.txt`, draft.text);
}

function standing(visit: Visit, state: GoalState, story: GoalStory): Html {
  const { reasons, wouldWrite, setbacks, gates, nextAction } = story;
  const offered = nextAction.options
    .map(({ command }) => command)
    .filter((name) => /^(?:resume|retry|stop)$/.test(name));
  const commands = offered.includes("stop") && story.stage !== "paused" ? ["pause", ...offered] : offered;
  const buttons = commands.map((command) => commandButton(state, command, capitalised(command), "quiet"));
  return panel(
    "Where it stands",
    sentences([...reasons, ...wouldWrite]),
    setbacks.length > 0 && html`<h3>What went wrong last</h3>${sentences(setbacks)}`,
    gates.length === 0 && html`<p><strong>Next:</strong> ${phrase(nextAction.text)}</p>`,
    decision(visit, state, story),
    visit.reader.writes(state.repository.id) && commands.length > 0 && commandForm(visit, state, html`${buttons}`),
  );
}
