import type { IssueFacts, SubjectFacts } from "../../platform/documents.ts";
import type { PullRequestFacts } from "../../platform/pull-request-documents.ts";
import type { Row } from "../../platform/schema.ts";
import type { Ceiling } from "../../protocol/config.ts";
import type { CheckHint } from "../lifecycle/check-hints.ts";
import type { CheckTimers } from "../lifecycle/checks.ts";

export type Goal = Row<"goals">;
export type Task = Row<"tasks">;
export type Repository = Row<"repositories">;
export type Proposal = Omit<Row<"proposals">, "patch">;
export type PatchRecord = Pick<
  Proposal,
  "revision" | "change" | "result" | "plan" | "proof" | "waiver" | "privileged_workflows"
>;

export interface Dependency {
  repository: Pick<Repository, "id" | "full_name" | "private" | "default_branch" | "access">;
  number: number;
  state: Row<"conditions">["state"];
  source: Row<"conditions">["source"];
  facts: SubjectFacts;
  /** From a reader whose token does not cover its repository. */
  hidden?: boolean;
}

/** Everything that decides what a goal does next. */
export interface GoalState {
  goal: Goal;
  /** Its `authority` is already cut down to the ceiling. */
  repository: Repository;
  ceiling: Ceiling;
  /** What the operator has paused. */
  pause: "repository" | "installation" | null;
  defects: Row<"defects">[];
  /** Null for an adopted pull request. */
  issue: IssueFacts | null;
  pullRequest: PullRequestFacts | null;
  /** Webhooks about the head's checks that no read has answered yet. */
  checkHints: CheckHint[];
  dependencies: Dependency[];
  /** Unfinished, oldest first. */
  tasks: Task[];
  /** The one proposal on its way to being published. */
  proposal: Proposal | undefined;
  /** The patches that are in the pull request, oldest first. */
  published: PatchRecord[];
  openGates: Row<"gates">[];
  rejectedGates: Row<"gates">[];
  /** Not revoked. */
  grants: Row<"grants">[];
  effects: Row<"effects">[];
  turnsToday: number;
  /** In US dollars, as far as hosts have reported it. */
  costToday: number;
  timers: CheckTimers;
}
