import { z } from "zod";
import { IssueNumber, RepositoryName } from "./fields.ts";
import { GATE_KINDS } from "./gate.ts";
import { TurnKind } from "./turn.ts";

export const OUTCOMES = ["merged", "closed", "commented", "triaged", "stopped"] as const;
export type End = (typeof OUTCOMES)[number];

export const Stage = z.enum([
  "waiting",
  "queued",
  "working",
  "verifying",
  "needs_decision",
  "paused",
  "ci_pending",
  "ci_failed",
  "changes_requested",
  "conflicted",
  "review_wait",
  "merge_ready",
  ...OUTCOMES,
]);
export type Stage = z.infer<typeof Stage>;

export const Route = z.enum(["fix_pr", "comment_only", "triage_only"]);
export type Route = z.infer<typeof Route>;

export const GoalSummary = z.object({
  repository: z.string(),
  issue: z.int(),
  title: z.string().nullable(),
  stage: Stage,
  route: Route.nullable(),
  pullRequest: z.int().nullable(),
  turnsSpent: z.int(),
  costUsd: z.number().nullable().describe("What its turns cost. Null if no host reported any."),
  tokens: z.number().nullable(),
  changedAt: z.iso.datetime(),
});
export type GoalSummary = z.infer<typeof GoalSummary>;

export const Sequel = z.object({
  kind: z.enum(["next_issue", "follow_up", "blocker", "no_follow_up"]),
  issue: z.int().optional(),
});
export type Sequel = z.infer<typeof Sequel>;

export const Gate = z.object({
  kind: z.enum(GATE_KINDS),
  question: z.string(),
  reasons: z.array(z.string()),
  closesBy: z.enum(["config", "cause"]).optional().describe("Set where no approval can settle it."),
});
export type Gate = z.infer<typeof Gate>;

export const OpenGate = Gate.extend({ repository: z.string(), issue: z.int() });
export type OpenGate = z.infer<typeof OpenGate>;

export const CapabilityGap = z.object({
  repository: z.string(),
  name: z.string(),
  detail: z.string(),
  state: z.enum(["reported", "fixed", "confirmed"]),
});
export type CapabilityGap = z.infer<typeof CapabilityGap>;

export const GoalReference = z.object({
  repository: RepositoryName.describe("owner/name"),
  issue: IssueNumber.describe("The number of the issue, or of its pull request."),
});
export type GoalReference = z.infer<typeof GoalReference>;

export const RunAdvice = z.object({
  verdict: z.enum(["paused", "unhealthy", "gated", "waiting", "throttled", "eligible"]),
  reasons: z.array(z.string()),
  kind: TurnKind.optional().describe("The turn that is next, if one is."),
  until: z.iso.datetime().optional().describe("When time alone may change the verdict."),
});
export type RunAdvice = z.infer<typeof RunAdvice>;
