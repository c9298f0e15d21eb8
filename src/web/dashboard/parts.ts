import { html } from "hono/html";
import { MINUTE, millisecondsBetween } from "../../platform/clock.ts";
import { counted, duration, spending } from "../../policy/wording/amounts.ts";
import { STAGE_NAMES } from "../../policy/wording/stages.ts";
import type { Outcome } from "../../protocol/outcome.ts";
import type { GoalSummary, Stage } from "../../protocol/status.ts";
import type { Html } from "../layout.ts";
import { goalPath } from "./paths.ts";

export type Tone = "neutral" | "progress" | "attention" | "danger" | "good" | "done";
export type Content = Html | string | number | false | null | undefined | Content[];

export const STAGE_TONES: Record<Stage, Tone> = {
  waiting: "neutral",
  queued: "neutral",
  paused: "neutral",
  working: "progress",
  verifying: "progress",
  ci_pending: "progress",
  needs_decision: "attention",
  ci_failed: "danger",
  changes_requested: "danger",
  conflicted: "danger",
  review_wait: "good",
  merge_ready: "good",
  merged: "done",
  commented: "done",
  closed: "neutral",
  triaged: "neutral",
  stopped: "neutral",
};

const PROOFS: Record<Outcome["proof"]["state"], [Tone, string]> = {
  none: ["neutral", "No proof"],
  pending: ["progress", "Not verified yet"],
  proven: ["good", "Proven"],
  weak: ["attention", "Weak proof"],
  unproven: ["attention", "Not proven"],
  outdated: ["attention", "Proof outdated"],
  failed: ["danger", "Proof failed"],
};

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function stageBadge(stage: Stage): Html {
  return badge(STAGE_TONES[stage], STAGE_NAMES[stage]);
}

export function proofBadge({ state }: Outcome["proof"]): Html {
  return badge(...PROOFS[state]);
}

export function ago(time: string | Date, now: Date): Html {
  const then = new Date(time);
  const words = millisecondsBetween(then, now) < MINUTE ? "just now" : `${duration(then, now).replace(/\.\d/, "")} ago`;
  return html`<time datetime="${then.toISOString()}" title="${then.toUTCString()}">${words}</time>`;
}

export function goalTitle({ title, issue, pullRequest }: GoalSummary): string {
  return title || `${issue === pullRequest ? "Pull request" : "Issue"} #${issue}`;
}

export function goalCard(goal: GoalSummary & { id: string }, now: Date): Html {
  const { id, repository, issue, stage, pullRequest, turnsSpent, costUsd } = goal;
  const facts = [
    pullRequest && `PR #${pullRequest}`,
    turnsSpent && counted(turnsSpent, "turn"),
    ...spending({ costUsd }),
  ];
  return html`<li class="card goal">
    <span class="muted small">${repository}#${issue}</span>
    <a href="${goalPath(goal)}" id="goal-${id}"><bdi>${goalTitle(goal)}</bdi></a>
    <span>${stageBadge(stage)}</span>
    <span class="muted small">${facts.filter(Boolean).map((fact) => `${fact} · `)}${ago(goal.changedAt, now)}</span>
  </li>`;
}

export function panel(title: string, ...content: Content[]): Html {
  return html`<section class="card panel"><h2>${title}</h2>${content}</section>`;
}

export function empty(title: string, advice: Html | string): Html {
  return html`<div class="card empty"><h2>${title}</h2><p class="muted">${advice}</p></div>`;
}

export const HOW_TO_START = html`Comment <code>/fixloop fix</code> on an issue in a repository where the App is installed.`;

/** It scrolls sideways on a phone, so it can take the keyboard's focus. `none` stands in where there are no rows. */
export function table(name: string, columns: string[], rows: Content[][], none: Html | string): Html {
  if (rows.length === 0) return html`<p class="muted">${none}</p>`;
  return html`<div class="scrolls" id="table-${name.replaceAll(" ", "-")}" tabindex="0" role="group" aria-label="${name}">
    <table>
      <thead><tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
      <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
}

export function list(items: Content[]): Html | false {
  return items.length > 0 && html`<ul class="plain">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function facts(entries: Record<string, Content>): Html {
  const present = Object.entries(entries).filter(([, value]) => value);
  return html`<dl class="facts">${present.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}
