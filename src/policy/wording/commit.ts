import type { AgentResult } from "../../protocol/result.ts";
import { inertLine } from "../text/markdown.ts";
import { paragraphs } from "./list.ts";

const BRANCH_PREFIX = "fixloop/";

/** For a commit's subject, and a pull request's title. */
export function titleOf({ summary }: AgentResult): string {
  return inertLine(summary.split(/[\r\n]/, 1)[0] ?? summary, 72);
}

export function commitMessage(
  result: AgentResult,
  trailers: string[],
  { name, email }: { name: string; email: string },
): string {
  return paragraphs(titleOf(result), trailers.join("\n").replaceAll("{author}", `${name} <${email}>`));
}

/** The suffix keeps us off any branch that we did not make. */
export function newBranchName(issue: number, proposalId: string): string {
  return `${BRANCH_PREFIX}issue-${issue}-${proposalId.slice(0, 6)}`;
}

export function isOwnBranch(branch: string): boolean {
  return branch.startsWith(BRANCH_PREFIX);
}
