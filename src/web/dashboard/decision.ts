import { html } from "hono/html";
import { MAX_GUIDANCE } from "../../policy/commands/table.ts";
import type { GoalState } from "../../policy/goal/state.ts";
import { counted } from "../../policy/wording/amounts.ts";
import { approvalText } from "../../policy/wording/gates.ts";
import type { GoalStatus } from "../../protocol/outcome.ts";
import type { Gate } from "../../protocol/status.ts";
import type { Html } from "../layout.ts";
import { goalPath } from "./paths.ts";
import { sentences } from "./prose.ts";
import { currentPage } from "./shell.ts";
import type { Visit } from "./visit.ts";

const MOST_LINES = 1000;
const MOST_CHARACTERS = 60_000;

/** When the newest of a goal's open gates opened. A form carries it, and so says which questions its page showed. */
export function askedUntil({ openGates, goal }: GoalState): Date {
  return new Date(Math.max(goal.created_at.getTime(), ...openGates.map(({ opened_at }) => opened_at.getTime())));
}

export function commandForm({ c }: Visit, state: GoalState, name: string, controls: Html): Html {
  const action = goalPath({ repository: state.repository.full_name, issue: state.goal.number });
  return html`<form method="post" action="${action}" id="${name}-${state.goal.id}" class="buttons">
    <input type="hidden" name="seen" value="${askedUntil(state).toISOString()}">
    <input type="hidden" name="back" value="${currentPage(c)}">
    ${controls}
  </form>`;
}

export function commandButton({ goal }: GoalState, command: string, label: string, look: "button" | "quiet"): Html {
  return html`<button class="${look}" name="command" value="${command}" id="${command.replace(" ", "-")}-${goal.id}">${label}</button>`;
}

/** A goal's open gates, under what they hold back, with the answers that this reader may give. */
export function decision(visit: Visit, state: GoalState, status: GoalStatus): Html {
  const canWrite = visit.reader.writes(state.repository.id);
  // An answer settles all gates of its kind.
  const kinds = [...new Map(status.gates.map((gate) => [gate.kind, gate])).values()];
  const questions = kinds.map(
    (gate) => html`<div class="question">
      <h3>${gate.question}</h3>
      ${sentences(status.gates.flatMap(({ kind, reasons }) => (kind === gate.kind ? reasons : [])))}
      ${canWrite && gate.closesBy !== "cause" && commandForm(visit, state, gate.kind, answers(state, gate))}
    </div>`,
  );
  const advice = status.gates.some(({ closesBy }) => closesBy) ? [status.nextAction.text] : [];
  return html`${status.draft && draftView(state, status, status.draft)} ${questions}
    ${sentences(canWrite || kinds.length === 0 ? advice : ["It takes write access to answer."])}`;
}

function answers(state: GoalState, gate: Gate): Html {
  const { kind, closesBy } = gate;
  const endsWork = state.goal.pull_request === null && kind !== "create_issue";
  const id = `answer-text-${state.goal.id}`;
  const approval =
    kind === "question"
      ? html`<label for="${id}">Your answer</label>
          <textarea id="${id}" name="text" rows="2" maxlength="${MAX_GUIDANCE}"></textarea>
          ${commandButton(state, "answer", "Send the answer", "button")}`
      : commandButton(state, `approve ${kind}`, `Yes, ${approvalText(gate)}`, "button");
  return html`${!closesBy && approval}
    ${commandButton(state, `reject ${kind}`, endsWork ? "No, end the work" : "No, leave it undone", "quiet")}`;
}

function draftView({ goal, proposal }: GoalState, status: GoalStatus, draft: string): Html {
  const lines = draft.slice(0, MOST_CHARACTERS).trimEnd().split(/\r?\n/);
  const isWhole = draft.length <= MOST_CHARACTERS && lines.length <= MOST_LINES;
  const isPatch = Boolean(proposal?.change);
  const name = isPatch ? "The patch" : "The draft";
  const shown = lines.slice(0, MOST_LINES);
  const marked = (isPatch ? withoutNoise(shown) : shown).map(
    (line) => html`<span class="${isPatch && lineKind(line)}">${visible(line)}\n</span>`,
  );
  return html`<figure class="draft">
    <figcaption>
      <span>${name}${isPatch && `: ${counted(proposal?.change?.files.length ?? 0, "file")}`}</span>
      ${!isWhole && html`<strong>Only a part is shown.</strong>`}
      <a href="${goalPath(status)}/draft.txt">Download</a>
    </figcaption>
    <pre id="draft-${goal.id}" tabindex="0" role="group" aria-label="${name}">${marked}</pre>
  </figure>`;
}

/** Code that reads differently than it runs must not get past a reviewer. */
function visible(line: string): string {
  return line.replace(
    /[^\P{Cc}\t]|\p{Bidi_Control}/gu,
    (hidden) => `<U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

/** Drops the lines of a file's header that only repeat its name or give object ids. */
function withoutNoise(lines: string[]): string[] {
  let inHeader = false;
  return lines.filter((line) => {
    if (/^(?:diff --git|@@) /.test(line)) inHeader = line.startsWith("diff");
    return !(inHeader && /^(?:index|---|\+\+\+) /.test(line));
  });
}

function lineKind(line: string): string {
  if (line.startsWith("diff --git ")) return "file";
  return { "+": "added", "-": "removed", " ": "" }[line.charAt(0)] ?? "muted";
}
