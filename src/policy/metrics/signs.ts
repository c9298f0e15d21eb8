import type { PullRequestFacts, Tracking } from "../../platform/pull-request-documents.ts";
import { isOwnCheck } from "../lifecycle/tracking.ts";

// What GitHub shows only for a while, or only in a webhook, and the metrics need later.

/** What the repository's CI says of the commit that the pull request was opened with, while that is the head. */
export function firstPushVerdict(facts: PullRequestFacts, { pushed }: Tracking): "passed" | "failed" | undefined {
  if (pushed?.over !== null || pushed.commit !== facts.head) return undefined;
  const checks = facts.checks.filter(({ name }) => !isOwnCheck(name));
  const redOnBase = facts.baseChecks.filter(({ state }) => state === "failed").map(({ key }) => key);
  // Billing, agreements and a broken base say nothing of the patch.
  const blamed = checks.some(
    ({ key, state, cause }) =>
      state === "failed" && (cause === "code" || cause === "flake") && !redOnBase.includes(key),
  );
  if (blamed) return "failed";
  const reported = facts.requiredChecks.every((name) => facts.checks.some((check) => check.name === name));
  const green = checks.length > 0 && checks.every(({ state }) => state === "passed");
  return facts.complete && reported && green ? "passed" : undefined;
}

/** What commits say that they undo. */
export interface Reverts {
  commits: string[];
  pullRequests: number[];
}

const MOST_REVERTS = 100;

const COMMIT = /^This reverts commit ([0-9a-f]{7,64})\b/gm;
const PULL_REQUEST = [
  // A merge of the branch that GitHub's Revert button makes.
  /^Merge pull request #\d+ from [\w-]+\/revert-(\d{1,9})-/g,
  // The titles of a reverted merge commit, and of a reverted squash.
  /^Revert "Merge pull request #(\d{1,9}) /g,
  /^Revert ".{0,1000} \(#(\d{1,9})\)"/g,
];
/** The description that the button writes, which a squash can take as its message. */
const DESCRIPTION = /^Reverts ([\w-]+\/[\w.-]+)#(\d{1,9})\b/gm;

export function revertsIn(messages: string[], repository: string): Reverts | undefined {
  const all = (pattern: RegExp): RegExpExecArray[] => messages.flatMap((message) => [...message.matchAll(pattern)]);
  const few = <Item>(items: Item[]): Item[] => [...new Set(items)].slice(0, MOST_REVERTS);
  const described = all(DESCRIPTION).filter(([, name]) => name?.toLowerCase() === repository.toLowerCase());
  const commits = few(all(COMMIT).map(([, id = ""]) => id));
  const pullRequests = few([...PULL_REQUEST.flatMap(all), ...described].map((match) => Number(match.at(-1))));
  return commits.length + pullRequests.length > 0 ? { commits, pullRequests } : undefined;
}

/** What a webhook tells the metrics. */
export interface Signs {
  reverts?: Reverts;
  /** The head that a person pushed to a pull request. */
  pushedByPerson?: string;
  /** A bot's comment with one of our markers. `write` is the same for all comments of one intended write. */
  ownComment?: { id: number; write: string };
}
