import type { ChangedFile } from "../git/diff.ts";
import type { Commit, ObjectStore } from "../git/objects.ts";
import type { RefStore } from "../git/refs.ts";
import type { Rule } from "./rules.ts";

export interface Identity<Kind extends string> {
  kind: Kind;
  id: number;
  nodeId: string;
  createdAt: string;
  updatedAt: string;
}

export type Role = "read" | "triage" | "write" | "maintain" | "admin";
export type Level = "read" | "write";
export type Permissions = Record<string, string>;

export interface Account extends Identity<"User" | "Bot" | "Organization"> {
  login: string;
  /** The simulator's URL, from which all links to the account and its repositories are built. */
  origin: string;
  members: Map<Account, { role: "admin" | "member"; isPublic: boolean }>;
  /** By slug. */
  teams: Map<string, Team>;
}

export interface Team extends Identity<"Team"> {
  organization: Account;
  name: string;
  slug: string;
  description: string | null;
  privacy: "secret" | "closed";
  members: Map<Account, "member" | "maintainer">;
}

export type Reviewer = Account | Team;

/** A GitHub App: ours, or one that a CI stands in for. */
export interface Integration {
  id: number;
  slug: string;
  bot: Account;
  permissions: Permissions;
  events: string[];
}

export interface Registration extends Pick<Integration, "permissions" | "events"> {
  webhookUrl: string | undefined;
  expiresAt: number;
}

export interface Installation extends Identity<"Installation"> {
  account: Account;
  repositories: Set<Repository>;
  suspendedAt: string | null;
}

export interface Token {
  installation: Installation;
  /** Absent when the token covers all of the installation's repositories. */
  repositories: Repository[] | undefined;
  permissions: Permissions;
  expiresAt: number;
}

export type Caller =
  /** `isClient`: it gave the App's client id and secret, which act for nobody. */
  | { kind: "anonymous"; user?: undefined; isClient?: true }
  | { kind: "person" | "app"; user: Account }
  | { kind: "installation"; user: Account; token: Token };

export interface Protection {
  checks: string[];
  upToDate: boolean;
  approvals: number;
  signatures: boolean;
}

export interface Ruleset extends Identity<"RepositoryRuleset"> {
  repository: Repository;
  name: string;
  enforcement: "disabled" | "active" | "evaluate";
  conditions: { ref_name: { include: string[]; exclude: string[] } };
  rules: Rule[];
}

export interface Repository extends Identity<"Repository"> {
  owner: Account;
  name: string;
  description: string | null;
  isPrivate: boolean;
  archived: boolean;
  defaultBranch: string;
  deleteBranchOnMerge: boolean;
  mergeMethods: Record<"merge" | "squash" | "rebase", boolean>;
  parent: Repository | undefined;
  objects: ObjectStore;
  refs: RefStore;
  pushedAt: string;
  collaborators: Map<Account, Role>;
  teams: Map<Team, Role>;
  contributors: Set<Account>;
  protections: Map<string, Protection>;
  rulesets: Ruleset[];
  labels: Label[];
  /** Issues and pull requests share one sequence of numbers. */
  conversations: Map<number, Conversation>;
  /** The numbers of issues that left: what each became, or null if it was deleted. */
  departed: Map<number, Issue | null>;
  workflows: Map<string, Workflow>;
  suitesByCommit: Map<string, CheckSuite[]>;
  statusesByCommit: Map<string, Status[]>;
}

export interface Label extends Identity<"Label"> {
  repository: Repository;
  name: string;
  color: string;
  description: string | null;
}

export interface Reaction extends Identity<"Reaction"> {
  user: Account;
  content: string;
}

/** Text that somebody wrote. */
export interface Post {
  repository: Repository;
  author: Account;
  body: string;
  lastEdit?: { at: string; by: Account };
  minimizedReason?: string;
  reactions: Reaction[];
}

interface ConversationBase extends Post {
  number: number;
  title: string;
  closed?: { at: string; by: Account };
  stateReason: "completed" | "not_planned" | "duplicate" | "reopened" | null;
  labels: Label[];
  assignees: Account[];
  comments: Comment[];
  events: TimelineEvent[];
}

export interface Issue extends Identity<"Issue">, ConversationBase {
  blockedBy: Set<Issue>;
  blocking: Set<Issue>;
}

export interface Branch {
  repository: Repository;
  ref: string;
  sha: string;
}

export interface PullRequest extends Identity<"PullRequest">, ConversationBase {
  head: Branch;
  /** As on GitHub, `base.sha` is where the base stood when the head last moved, and not its current tip. */
  base: Branch;
  /** The merge base when the head last moved, from which `files` differ. */
  forkPoint?: string;
  commits: Commit[];
  files: ChangedFile[];
  draft: boolean;
  maintainerCanModify: boolean;
  merged?: { at: string; by: Account; sha: string };
  queueEntry?: QueueEntry;
  /** The owners of each changed file that has any. */
  codeOwners: Reviewer[][];
  requestedReviewers: Map<Reviewer, { asCodeOwner: boolean }>;
  reviews: Review[];
  threads: ReviewThread[];
}

export interface QueueEntry extends Identity<"MergeQueueEntry"> {
  pull: PullRequest;
  enqueuer: Account;
  jump: boolean;
}

export type Conversation = Issue | PullRequest;

export interface Comment extends Identity<"IssueComment">, Post {
  conversation: Conversation;
  app: Integration | undefined;
}

export type Happening =
  | { event: "closed" | "merged"; commit?: string; stateReason?: Issue["stateReason"] }
  | { event: "reopened" | "ready_for_review" | "convert_to_draft" }
  | { event: "added_to_merge_queue" | "removed_from_merge_queue"; reason?: string }
  | { event: "labeled" | "unlabeled"; label: Label }
  | { event: "renamed"; from: string; to: string }
  | { event: "review_requested" | "review_request_removed"; reviewer: Reviewer }
  | { event: "cross-referenced"; source: Conversation };

export type TimelineEvent = Identity<"Event"> & Happening & { actor: Account };

export interface Review extends Identity<"PullRequestReview">, Post {
  pull: PullRequest;
  state: "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED" | "DISMISSED";
  commit: string;
  submittedAt?: string;
  comments: ReviewComment[];
}

export interface ReviewThread extends Identity<"PullRequestReviewThread"> {
  repository: Repository;
  pull: PullRequest;
  path: string;
  side: "LEFT" | "RIGHT";
  diffHunk: string;
  original: { commit: string; line: number | null; position: number };
  /** Absent once the commented line has left the diff. */
  current: ReviewThread["original"] | undefined;
  /** How many lines before `line` the comment also covers. */
  span: number;
  resolvedBy?: Account;
  comments: ReviewComment[];
}

export interface ReviewComment extends Identity<"PullRequestReviewComment">, Post {
  review: Review;
  thread: ReviewThread;
}

export interface CheckSuite extends Identity<"CheckSuite"> {
  repository: Repository;
  app: Integration;
  commit: Commit;
  runs: CheckRun[];
  workflowRun?: WorkflowRun;
}

export interface Workflow extends Identity<"Workflow"> {
  name: string;
  runCount: number;
}

/** Each has a check suite of its own, whose runs are its jobs. */
export interface WorkflowRun extends Identity<"WorkflowRun"> {
  repository: Repository;
  workflow: Workflow;
  suite: CheckSuite;
  event: string;
  number: number;
  attempt: number;
}

export interface Job {
  workflowRun: WorkflowRun;
  attempt: number;
  steps: { name: string; conclusion: string }[];
  log?: string;
}

export interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  start_column?: number;
  end_column?: number;
  annotation_level: string;
  message: string;
  title?: string;
  raw_details?: string;
}

export interface CheckRun extends Identity<"CheckRun"> {
  repository: Repository;
  suite: CheckSuite;
  name: string;
  status: string;
  conclusion: string | null;
  startedAt: string;
  completedAt: string | null;
  detailsUrl: string | null;
  externalId: string;
  output: { title: string | null; summary: string | null; text: string | null };
  annotations: Annotation[];
  job?: Job;
}

export interface Status extends Identity<"StatusContext"> {
  repository: Repository;
  commit: Commit;
  creator: Account;
  app: Integration | undefined;
  state: "error" | "failure" | "pending" | "success";
  context: string;
  description: string | null;
  targetUrl: string | null;
}

/** Whatever can be looked up by id. */
export type Entity =
  | Account
  | Team
  | Installation
  | Repository
  | Ruleset
  | Label
  | Conversation
  | Comment
  | Review
  | ReviewThread
  | ReviewComment
  | CheckSuite
  | CheckRun
  | WorkflowRun
  | Status;
