import type { Candidate } from "../reviewers/rank.ts";
import { code, inertWithin } from "../text/markdown.ts";
import { bullets, firstFew, paragraphs } from "./list.ts";

const MOST_REASONS = 2;
const LONGEST_REASON = 300;

/** Reasons quote paths, which anyone may have named. */
function sentence(text: string): string {
  return inertWithin(text.replace(/\.?$/, "."), LONGEST_REASON);
}

export function whyThem({ reasons }: Candidate): string[] {
  return reasons.slice(0, MOST_REASONS).map(sentence);
}

/** Logins stand in code spans, so that nobody is notified. */
export function rankingReply(candidates: Candidate[], hints: string[]): string {
  const entries = candidates.map((candidate) => {
    const { login, tier, confidence, paths, lastActive } = candidate;
    const facts = [
      tier,
      `${confidence} confidence`,
      `covers ${paths.length} of the changed files`,
      ...(lastActive ? [`last active ${lastActive}`] : []),
    ];
    return [`${code(login)} (${facts.join(", ")}).`, ...whyThem(candidate)].join(" ");
  });
  return paragraphs(
    entries.length > 0
      ? "Who could review this, best first. Nobody has been asked."
      : "Nobody with access can be suggested.",
    bullets(entries),
    ...firstFew(hints).map(sentence),
  );
}

export function mentionComment(login: string): string {
  return `@${login}, could you review this? Fixloop lacks the permission to request a review here.`;
}

export function chatRequest(reference: string, url: string): string {
  return `Could you review ${reference}? Its checks have passed. ${url}`;
}

export function alreadyCovered(logins: string[]): string {
  return `Fixloop asks nobody, since the review is with ${logins.map((login) => code(login)).join(", ")}.`;
}
