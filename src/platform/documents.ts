import type { GateKind } from "../protocol/gate.ts";
import type { AgentResult, Disposition, ProofStep } from "../protocol/result.ts";
import type { End } from "../protocol/status.ts";
import type { Verification } from "../protocol/turn.ts";
import type { PullRequestFacts } from "./pull-request-documents.ts";

// The shapes of the jsonb columns. They are stored data: changing one takes a migration.

export interface IssueFacts {
  kind: "issue";
  title?: string;
  /** `completed` is closed as done, `closed` any other closing, and `gone` deleted or transferred. */
  state: "open" | "completed" | "closed" | "gone";
  updatedAt: string;
  blockedBy: { repositoryId: number; number: number; open: boolean }[];
  /** Only while it is open. */
  evidence?: IssueEvidence;
}

/** What decides whether work on an issue may start. */
export interface IssueEvidence {
  complete: boolean;
  /** Digest of the title and body. */
  text: string;
  /** When either was last seen to be edited by somebody without write access. */
  outsiderEditAt: string | null;
  reopenedAt: string | null;
  pullRequests: LinkedPullRequest[];
  /** People's comments that carry no command. */
  comments: { id: string; version: string; writer: boolean }[];
}

/** What has been settled about an issue's evidence. A version is a head revision, or the digest of an edit. */
export interface Rulings {
  /** The issue's text as a maintainer last stood behind it. Where the digest is unknown, only the time tells. */
  confirmed?: { text?: string; at: string };
  /** The versions that the latest turn was shown, by id. */
  shown?: Record<string, string>;
  dispositions?: Record<string, { version: string; disposition: Disposition }>;
  /** The rival pull requests that a maintainer chose to work beside. */
  overridden?: string[];
}

/** An issue or pull request as last read. */
export type SubjectFacts = IssueFacts | PullRequestFacts;

/** The regression test that every later patch of the goal must keep passing. */
export interface Acceptance {
  tests: string[];
  /** The revision that the tests failed on, and the files that were laid over it. */
  base?: string;
  testFiles?: string[];
  setup?: string;
  command?: string;
}

export interface Ending {
  outcome: End;
  reason: string;
}

/** Why a task needs a person before it runs. */
export interface Blocker {
  kind: Extract<GateKind, "stuck" | "question" | "unproven" | "validation" | "authority">;
  reasons: string[];
  /** Digest of the config under which verification failed. The blocker lapses once that changes. */
  validation?: string;
}

export interface Change {
  tree: string;
  files: string[];
  /** Every changed path that matches `test_paths`, deleted ones too. */
  testFiles: string[];
  deletedFiles: string[];
  /** The test files that the test command is given. */
  tests: string[];
}

/** What an agent's turn leaves for the follow-ups after it. */
export type TurnNotes = Pick<AgentResult, "summary" | "why" | "approach" | "notCovered" | "question"> & {
  files?: string[];
};

export type ProofPlan = Omit<Verification, "patch"> & {
  commandsFrom: "repository" | "agent";
  hasRegressionTest: boolean;
  namesTests: boolean;
};

export interface Proof {
  strength: "regression" | "load_failure" | "still_passing" | "no_failing_test";
  steps: Omit<ProofStep, "tail">[];
}

/** A maintainer's decision to go on with a patch that lacks or weakens tests. */
export interface Waiver {
  by: string;
  reasons: string[];
}

export type Intent =
  | { kind: "status_comment"; body: string }
  | { kind: "reply"; body: string }
  | { kind: "reaction"; commentId: number }
  | { kind: "push"; proposalId: string; branch: string }
  | { kind: "pull_request"; proposalId: string; branch: string }
  | { kind: "comment"; proposalId: string }
  | {
      kind: "check_run";
      name?: string;
      head: string;
      conclusion: "success" | "neutral" | "failure";
      title: string;
      summary: string;
    }
  | { kind: "create_issue"; defectId: string }
  | { kind: "merge"; head: string }
  | { kind: "update_branch"; head: string }
  | { kind: "rerun"; head: string; runs: number[]; checks: string[] }
  | { kind: "thread_reply"; commentId: number; commit: string }
  | { kind: "review_request"; login: string }
  | { kind: "chat_request"; provider: string; login: string }
  | { kind: "chat_reply"; provider: string; channel: string; replyTo: string; text: string };

/** What was read back after a write. */
export interface Receipt {
  commentId?: number;
  reactionId?: number;
  commit?: string;
  /** Somebody else's push came first, so ours did not happen. */
  moved?: true;
  pullRequest?: number;
  closes?: number[];
  issue?: number;
  /** The issue was there already. */
  duplicate?: true;
  merge?: "merged" | "queued";
  checkRunId?: number;
  runs?: number[];
  requested?: string;
  /** Digest of a chat message's id. */
  message?: string;
}

/** A pull request that closes or mentions an issue. */
export interface LinkedPullRequest {
  /** Its node id. */
  id: string;
  repositoryId: number;
  repository: string;
  private: boolean;
  number: number;
  state: "open" | "closed" | "merged";
  closes: boolean;
  head: string;
  branch: string;
  mergedAt: string | null;
  /** A bot's login has no `[bot]`. Null for a deleted account. */
  author: { login: string; bot: boolean } | null;
}
