import type { Proof } from "./documents.ts";

// The stored shapes of what is known about a pull request. Like those in documents.ts, they change only by migration.

/** Code can mend only "code". A "flake" is suspected, and worth one more run. */
export type FailureCause = "billing" | "startup" | "approval" | "cla" | "dco" | "flake" | "code";

/** The newest check run or commit status under one key. */
export interface Check {
  id: string;
  /** Its app, workflow and name. */
  key: string;
  name: string;
  state: "pending" | "passed" | "failed" | "cancelled";
  required: boolean;
  /** When it finished, or else began. */
  at: string | null;
  /** A check run's number, which on GitHub Actions is also its job's. Null for a commit status. */
  runId: number | null;
  /** The GitHub Actions run that it belongs to. */
  workflowRun: number | null;
  /** Null unless it failed, or stays pending until a person acts. */
  cause: FailureCause | null;
}

/** A writer's latest verdict. */
export interface Review {
  id: string;
  author: string;
  verdict: "approved" | "changes_requested";
  /** False once the head has moved on from the commit that was reviewed. */
  onHead: boolean;
}

export interface PullRequestFacts {
  kind: "pull_request";
  /** Not of our own, which is an agent's prose. */
  title?: string;
  state: "open" | "merged" | "closed";
  updatedAt: string;
  head: string;
  /** Where the branch is, which the pull request can lag behind. */
  branchHead: string;
  tree: string;
  branch: string;
  fork: boolean;
  baseBranch: string;
  baseHead: string;
  mergeCommit: string | null;
  closedAt?: string;
  /** The issues of the same repository that merging it closes. */
  closes: number[];
  draft: boolean;
  inMergeQueue: boolean;
  /** GitHub's `mergeStateStatus` in lower case. `dirty` is a conflict. */
  mergeState: string;
  /** Null where no review is required. */
  reviewDecision: "approved" | "changes_requested" | "review_required" | null;
  checks: Check[];
  requiredChecks: string[];
  /** How the checks that fail here stand on the base. */
  baseChecks: Pick<Check, "key" | "state">[];
  reviews: Review[];
  threads: { total: number; unresolved: number };
  /** Logins, and teams as `org/slug`. */
  requestedReviewers: string[];
  /** False if some checks or threads were not read. */
  complete: boolean;
  /** Digest of the few fields that a batched read can afford. */
  glance: string;
}

/** Why a follow-up turn is needed. Each is the id of a check or review, or names the conflict. */
export interface Causes {
  conflict: string | null;
  checks: string[];
  reviews: string[];
}

export interface Ask {
  /** A login, or `org/slug`. */
  login: string;
  reasons: string[];
  /** The chats in which they can be reached. */
  chats: ("lark" | "slack")[];
}

export interface ReviewerChoice {
  /** Digest of what the choice rests on. */
  basis: string;
  /** Everyone whom we have asked, or are about to. */
  asks: Ask[];
  /** When an unanswered request goes stale. */
  nextLook?: string;
  /** Why fewer are asked than the config wants. */
  note?: string;
}

/** What GitHub cannot tell us about a goal's pull request. */
export interface Tracking {
  head: string;
  headSeenAt: string;
  /** The checks seen on this head, and those of the head before, which are expected again. */
  seenChecks: string[];
  expectedChecks: string[];
  /** Checks of this head that were seen to fail on the base too, each with the base commit that it last failed on. */
  redOnBase: Record<string, string>;
  /** Whether this head has been in the merge queue. */
  queued?: boolean;
  /** Somebody pushed during a turn, which is owed again on their head. */
  redo?: boolean;
  /** This head's one re-run. */
  rerun?: { checks: string[]; at: string };
  /** Our last push. Until GitHub shows it, what it says of `over` is stale. */
  pushed?: { commit: string; over: string | null; at: string; threads: number[] };
  /** The regression test's verdict on a head that somebody else pushed. */
  foreignHead?: { head: string; failure: string | null; proof?: Proof };
  /** What the present follow-up is about. `threads` maps each to its first comment, which takes the reply. */
  workingOn?: Causes & { threads: Record<string, number> };
  reviewers?: ReviewerChoice;
  addressedReviews: string[];
  /** Reviews whose author has been asked again, by anyone. */
  askedAgain: string[];
  /** Causes that get no further turn unasked. */
  setAside: Record<string, "unchanged" | "rejected">;
}
