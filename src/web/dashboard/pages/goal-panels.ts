import { html } from "hono/html";
import { shortId } from "../../../policy/outcome/records.ts";
import { capitalised, spelledOut, spending } from "../../../policy/wording/amounts.ts";
import { describeStep } from "../../../policy/wording/proof.ts";
import { describeAccount, describeReview } from "../../../policy/wording/review-packet.ts";
import type { Outcome } from "../../../protocol/outcome.ts";
import type { Route } from "../../../protocol/status.ts";
import type { GoalStory } from "../../../protocol/story.ts";
import type { Html } from "../../layout.ts";
import { ago, badge, facts, list, panel, proofBadge, type Tone, table } from "../parts.ts";
import { phrase, prose, sentences } from "../prose.ts";

const ROUTES: Record<Route, string> = {
  fix_pr: "A pull request",
  comment_only: "A comment",
  triage_only: "Triage only",
};
const TONES: Record<string, Tone> = {
  passed: "good",
  done: "good",
  in_force: "good",
  pending: "progress",
  withheld: "attention",
  failed: "danger",
};

function stateBadge(state: string): Html {
  return badge(TONES[state] ?? "neutral", capitalised(spelledOut(state)));
}

export function risks(outcome: Outcome): Html | false {
  const others = outcome.risks.filter((risk) => risk !== outcome.proof.summary);
  return others.length > 0 && html`<div class="risks"><h3>Risks</h3>${sentences(others)}</div>`;
}

export function proofPanel(story: GoalStory): Html {
  const { proof } = story;
  return panel(
    "Proof",
    html`<p>${proofBadge(proof)} ${proof.summary}</p>`,
    list(proof.steps.map((step) => phrase(describeStep(step)))),
    proof.tree && html`<p class="muted small">Verified tree <code>${shortId(proof.tree)}</code></p>`,
    risks(story),
  );
}

export function accountPanel({ account }: GoalStory): Html | false {
  return account.length > 0 && panel("What the agent says", sentences(account.map(describeAccount)));
}

export function timelinePanel({ timeline }: GoalStory, now: Date): Html {
  const moments = timeline.toReversed().map(
    ({ at, kind, title, details }) => html`<li class="${kind}">
      <div><span>${phrase(title)}</span> <span class="muted small">${ago(at, now)}</span></div>
      ${details.length > 0 && html`<div class="prose muted small">${details.map(prose)}</div>`}
    </li>`,
  );
  return panel("Timeline", html`<ol class="plain timeline" reversed>${moments}</ol>`);
}

export function factsPanel(story: GoalStory): Html {
  const { route, reproduction, revision, turnsSpent, turnsAllowed, changedFiles } = story;
  const commit = (id: string | null): Html | null => (id ? html`<code title="${id}">${shortId(id)}</code>` : null);
  return panel(
    "Facts",
    facts({
      Route: route && ROUTES[route],
      Reproduction: reproduction && capitalised(spelledOut(reproduction)),
      Turns: `${turnsSpent} of ${turnsAllowed}`,
      Cost: spending(story).join(", ") || "Not reported",
      Base: commit(revision.base),
      Head: commit(revision.head),
      Merge: commit(revision.merge),
    }),
    changedFiles.length > 0 &&
      html`<h3>Changed files</h3>${list(changedFiles.map((path) => html`<code>${path}</code>`))}`,
  );
}

export function pullRequestPanel(story: GoalStory): Html | null {
  const checks = story.checks.map(
    ({ name, state, required }) => html`${stateBadge(state)} <bdi>${name}</bdi>${required && " (required)"}`,
  );
  return (
    story.review &&
    panel(
      "Checks and review",
      list(checks) || html`<p class="muted">No checks on this head.</p>`,
      sentences(describeReview(story)),
    )
  );
}

export function authorityPanels({ grants, writes }: GoalStory, now: Date): Html {
  const granted = grants.map(({ action, by, at, scope, state }) => [
    html`<code>${action}</code>`,
    phrase(by),
    scope === "goal" ? "This goal" : "One write",
    ago(at, now),
    stateBadge(state),
  ]);
  const written = writes.map(({ write, state, authority, receipt }) => [
    write,
    stateBadge(state),
    phrase(authority),
    phrase(receipt),
  ]);
  return html`<div class="halves">
    ${panel("Grants", table("Grants", ["Action", "Given by", "For", "When", "State"], granted, "Nothing was granted."))}
    ${panel("Writes and receipts", table("Writes", ["Write", "State", "Authority", "Read back"], written, "Nothing was written."))}
  </div>`;
}
