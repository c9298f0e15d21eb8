import { html } from "hono/html";
import { MAX_GUIDANCE } from "../../policy/commands/table.ts";
import type { GoalState } from "../../policy/goal/state.ts";
import { proofOfProposal } from "../../policy/outcome/proof.ts";
import { approvalText } from "../../policy/wording/gates.ts";
import type { GoalStatus } from "../../protocol/outcome.ts";
import type { Gate } from "../../protocol/status.ts";
import type { Html } from "../layout.ts";
import { draftView } from "./draft.ts";
import { proofBadge } from "./parts.ts";
import { goalPath } from "./paths.ts";
import { sentences } from "./prose.ts";
import { currentPage } from "./shell.ts";
import type { Visit } from "./visit.ts";

/** When the newest of a goal's open gates opened. A form carries it, and so says which questions its page showed. */
export function askedUntil({ openGates, goal }: GoalState): Date {
  return new Date(Math.max(goal.created_at.getTime(), ...openGates.map(({ opened_at }) => opened_at.getTime())));
}

/** Typed text and the focus survive a refresh by these ids, and so never pass on to a newer question. */
function idOf(state: GoalState, name: string): string {
  return `${name.replace(" ", "-")}-${state.goal.id}-${askedUntil(state).getTime()}`;
}

export function commandForm({ c }: Visit, state: GoalState, controls: Html): Html {
  const action = goalPath({ repository: state.repository.full_name, issue: state.goal.number });
  return html`<form method="post" action="${action}" class="buttons">
    <input type="hidden" name="seen" value="${askedUntil(state).toISOString()}">
    <input type="hidden" name="back" value="${currentPage(c)}">
    ${controls}
  </form>`;
}

export function commandButton(state: GoalState, command: string, label: string, look: "button" | "quiet"): Html {
  return html`<button class="${look}" name="command" value="${command}" id="${idOf(state, command)}">${label}</button>`;
}

/** A goal's open gates, under what they hold back, with the answers that this reader may give. */
export function decision(visit: Visit, state: GoalState, status: GoalStatus): Html {
  const canWrite = visit.reader.writes(state.repository.id);
  // An answer settles all gates of its kind.
  const kinds = [...new Map(status.gates.map((gate) => [gate.kind, gate])).values()];
  const proof = proofOfProposal(state);
  const drafts = (ofIssues: boolean): Html[] =>
    status.drafts
      .filter(({ kind }) => (kind === "issue") === ofIssues)
      .map((draft) => draftView(status, draft, draft.kind === "patch" && html`${proofBadge(proof)} ${proof.summary}`));
  const questions = kinds.map(
    (gate) => html`<div class="question">
      <h3>${gate.question}</h3>
      ${gate.kind === "create_issue" && drafts(true)}
      ${sentences(status.gates.flatMap(({ kind, reasons }) => (kind === gate.kind ? reasons : [])))}
      ${canWrite && gate.closesBy !== "cause" && commandForm(visit, state, answers(state, gate))}
    </div>`,
  );
  const advice = status.gates.some(({ closesBy }) => closesBy) ? [status.nextAction.text] : [];
  return html`${drafts(false)} ${questions}
    ${sentences(canWrite || kinds.length === 0 ? advice : ["It takes write access to answer."])}`;
}

function answers(state: GoalState, gate: Gate): Html {
  const { kind, closesBy } = gate;
  const endsWork = state.goal.pull_request === null && kind !== "create_issue";
  const id = idOf(state, "text");
  const approval =
    kind === "question"
      ? html`<label for="${id}">Your answer</label>
          <textarea id="${id}" name="text" rows="2" maxlength="${MAX_GUIDANCE}"></textarea>
          ${commandButton(state, "answer", "Send the answer", "button")}`
      : commandButton(state, `approve ${kind}`, `Yes, ${approvalText(gate)}`, "button");
  return html`${!closesBy && approval}
    ${commandButton(state, `reject ${kind}`, endsWork ? "No, end the work" : "No, leave it undone", "quiet")}`;
}
