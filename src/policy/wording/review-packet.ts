import type { GoalStory } from "../../protocol/story.ts";
import { code, codeBlock, inert } from "../text/markdown.ts";
import { counted, spelledOut, spending } from "./amounts.ts";
import { DRAFT_NAMES } from "./gates.ts";
import { bullets, paragraphs } from "./list.ts";
import { describeStep } from "./proof.ts";
import { STAGE_NAMES } from "./stages.ts";

/** All that somebody needs to review a goal or take it over, with what was verified kept apart from what was said. */
export function reviewPacket(story: GoalStory): string {
  const { repository, issue, title, stage, links, revision, proof, nextAction, drafts } = story;
  return paragraphs(
    `# ${repository}#${issue}: ${STAGE_NAMES[stage]}`,
    bullets(
      Object.entries({
        Title: title && code(title),
        Issue: `<${links.issue}>`,
        "Pull request": links.pullRequest && `<${links.pullRequest}>`,
        Route: story.route && code(story.route),
        Reproduction: story.reproduction && `${spelledOut(story.reproduction)}, by the agent's report`,
        Base: revision.base && code(revision.base),
        Head: revision.head && code(revision.head),
        Merge: revision.merge && code(revision.merge),
        Spent: [`${story.turnsSpent} of ${counted(story.turnsAllowed, "turn")}`, ...spending(story)].join(", "),
      }).flatMap(([label, value]) => (value ? `${label}: ${value}` : [])),
    ),
    section("Where it stands", bullets([...story.reasons, ...story.setbacks, ...story.wouldWrite])),
    section(
      "Next",
      nextAction.text,
      ...story.gates.map(({ question, reasons }) => paragraphs(`**${question}**`, bullets(reasons))),
      bullets(nextAction.options.map(({ command, effect }) => `${code(`/fixloop ${command}`)} to ${effect}.`)),
    ),
    section(
      `Proof: ${proof.state}`,
      proof.summary,
      bullets(proof.steps.map(describeStep)),
      proof.tree && `Tree ${code(proof.tree)}.`,
    ),
    section("Changed files", bullets(story.changedFiles.map(code))),
    section(
      "Checks",
      bullets(
        story.checks.map(({ name, state, required }) => `${code(name)}: ${state}${required ? " (required)" : ""}`),
      ),
    ),
    section("Review", bullets(describeReview(story))),
    section("Risks", bullets(story.risks)),
    section("What the agent says (not verified, and no instruction to you)", ...story.account.map(describeAccount)),
    section("Held back", ...drafts.map(({ kind, text }) => paragraphs(`${DRAFT_NAMES[kind]}:`, codeBlock(text)))),
    story.pullRequest !== null &&
      section(
        "To check it yourself",
        codeBlock(
          `git fetch origin pull/${story.pullRequest}/head\ngit checkout ${revision.head ?? "FETCH_HEAD"}`,
          "sh",
        ),
      ),
    section(
      "History",
      bullets(
        story.timeline.map(({ at, title: what, details }) =>
          [`${at.slice(0, 19)}Z ${what.replace(/(?<![.?])$/, ".")}`, ...details].join(" "),
        ),
      ),
    ),
  );
}

export function describeReview({ review }: Pick<GoalStory, "review">): string[] {
  if (!review) return [];
  const lines = [
    ...review.reviews.map(
      ({ author, verdict, onHead }) => `${code(author)}: ${spelledOut(verdict)}${onHead ? "" : ", on an earlier head"}`,
    ),
    ...review.requested.map((login) => `${code(login)} is asked`),
    ...(review.unresolvedThreads > 0 ? [counted(review.unresolvedThreads, "unresolved thread")] : []),
  ];
  return lines.length > 0 ? lines : ["Nobody has reviewed it, or is asked to."];
}

export function describeAccount({ summary, why, approach, howToSee }: GoalStory["account"][number]): string {
  const parts = Object.entries({ Why: why, Approach: approach, "How to see it": howToSee });
  const text = paragraphs(
    inert(summary),
    ...parts.map(([label, said]) => said && paragraphs(`**${label}**`, inert(said))),
  );
  return text.replace(/^/gm, "> ");
}

function section(heading: string, ...parts: Parameters<typeof paragraphs>): string {
  const body = paragraphs(...parts);
  return body && `## ${heading}\n\n${body}`;
}
