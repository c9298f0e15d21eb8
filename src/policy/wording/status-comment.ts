import type { Outcome } from "../../protocol/outcome.ts";
import type { Proposal } from "../goal/state.ts";
import { bullets, paragraphs } from "./list.ts";
import { STAGE_NAMES } from "./stages.ts";

/** Where the goal stands, what it waits for, and what a maintainer can do. */
export function statusComment(outcome: Outcome, proposal: Proposal | undefined): string {
  const { stage, reasons, setbacks, gates, proof, nextAction, turnsSpent, turnsAllowed } = outcome;
  const hasDraft = gates.some(({ kind }) => proposal || kind === "create_issue");
  const options = [
    ...(gates.some(({ closesBy }) => closesBy) && stage !== "paused" ? [nextAction.text] : []),
    // In a code span, so that no bot, ours included, takes it for a command.
    ...nextAction.options.map(({ command, effect }) => `Comment \`/fixloop ${command}\` to ${effect}.`),
  ];
  return paragraphs(
    `### Fixloop: ${STAGE_NAMES[stage]}`,
    reasons.length > 2 ? bullets(reasons) : reasons.join(" "),
    !["none", "pending"].includes(proof.state) && `**Proof:** ${proof.summary}`,
    setbacks.length > 0 && paragraphs("**What went wrong last**", bullets(setbacks)),
    ...gates.map((gate) => paragraphs(`**${gate.question}**`, bullets(gate.reasons))),
    hasDraft &&
      `The ${proposal?.change ? "patch" : "draft"} is on the dashboard, and in \`fixloop status ${outcome.repository}#${outcome.issue}\`.`,
    options.length > 0 && paragraphs("**What you can do**", bullets(options)),
    `<sub>Turns spent: ${turnsSpent} of ${turnsAllowed}. This comment is kept up to date.</sub>`,
  );
}
