import { z } from "zod";
import { anyCase, ObjectId, text } from "./fields.ts";
import { LessonNotes } from "./memory.ts";

export const MAX_PATCH_BYTES = 5 * 1024 * 1024;
export const MAX_TAIL_CHARACTERS = 4000;

const prose = text(4000).optional();

const DISPOSITIONS = ["not_related", "implements", "retry", "non_blocking", "comment_only", "skip"] as const;
export type Disposition = (typeof DISPOSITIONS)[number];

export const MAX_DISPOSITIONS = 100;

export const ContextSource = z.object({
  source: text(500).min(1).describe("A path from the repository's root, or a public link."),
  shows: anyCase(["architecture", "ownership", "scope", "reproduction", "validation"]),
  trust: anyCase(["checkout", "memory", "outside"]).optional(),
  freshness: anyCase(["current", "stale", "unknown"]).optional(),
});
export type ContextSource = z.infer<typeof ContextSource>;

export const Defect = z.object({
  title: text(200).min(1),
  reproduction: text(4000).min(1).describe("The steps that the agent ran, and what they showed."),
});
export type Defect = z.infer<typeof Defect>;

const gapName = text(100).min(1).toLowerCase();

/** What an agent observed. The server, not the agent, decides what follows from it. */
export const AgentResult = z.object({
  summary: text(2000).min(1).describe("What was found or changed. Its first line titles the pull request."),
  reproduction: anyCase(["confirmed", "planned", "missing", "blocked", "already_fixed"])
    .optional()
    .describe("Required, except in a follow-up."),
  cause: anyCase(["product", "test", "environment", "under_specified"]).optional(),
  scope: anyCase(["bounded", "uncertain", "oversized"]).optional().describe("Required with `confirmed` or `planned`."),
  class: anyCase(["bug", "feature", "question", "documentation", "other"]).optional(),
  tests: z
    .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(text(500).min(1)).max(100))
    .optional()
    .describe("The regression test's files."),
  setup: text(2000).optional().describe("Used only where the repository configures no `test`."),
  command: text(2000).optional().describe("Runs the regression test. Used only where the repository configures none."),
  complete: z.boolean().optional().describe("False if the patch fixes only part of the issue."),
  why: prose.describe("The root cause."),
  approach: prose,
  howToSee: prose.describe("How a reviewer can see the fix."),
  risks: prose,
  notCovered: prose,
  comment: text(10_000).optional().describe("A diagnosis or clarification for the issue."),
  question: text(1000).optional().describe("What a person must supply, with `blocked` or `semantic_ambiguity`."),
  correction: anyCase(["actionable_patch", "semantic_ambiguity", "missing_authority", "unchanged"])
    .optional()
    .describe("How a follow-up ended. Without it, a patch means the first and no patch the last."),
  authority: text(1000).optional().describe("What the agent lacks, with `missing_authority`."),
  threads: z
    .array(text(200))
    .max(3000)
    .optional()
    .describe("The threads that the patch addresses. Default: all, in a turn for a review."),
  dispositions: z
    .array(z.object({ id: text(200), disposition: anyCase(DISPOSITIONS) }))
    .max(MAX_DISPOSITIONS)
    .optional()
    .describe("One for each piece of evidence that has `needsDisposition`."),
  context: z.array(ContextSource).max(16).optional().describe("What the agent relied on. It never changes the route."),
  defects: z.array(Defect).max(3).optional().describe("Other defects that the agent reproduced."),
  gaps: z
    .array(z.object({ name: gapName, detail: text(500).min(1) }))
    .max(5)
    .optional()
    .describe("Tools or access that the agent lacked."),
  gapsClosed: z.array(gapName).max(20).optional().describe("The `capability_gap` ids that this turn found mended."),
  reviewerSummary: prose.describe("For the reviewer, in chat. Only where the prompt asks for it."),
  lesson: LessonNotes.optional().describe("For a learning card. Only where the prompt asks for it."),
  memory: z
    .array(
      z.object({
        id: text(200),
        outcome: anyCase(["decisive", "refuted"]),
        decision: anyCase(["reproduction", "cause", "scope", "patch", "validation"]).optional(),
      }),
    )
    .max(50)
    .optional()
    .describe("The learning cards and resources that changed a decision, or that the checkout proved wrong."),
});
export type AgentResult = z.infer<typeof AgentResult>;

/** What a turn used, as far as its host reports it. */
export const Usage = z.object({
  costUsd: z.number().min(0).max(100_000).optional(),
  tokens: z.int().min(0).optional(),
});
export type Usage = z.infer<typeof Usage>;

export const AgentSubmission = z.object({
  result: AgentResult,
  usage: Usage.optional(),
  patch: z.string().default("").describe("`git diff --binary` against the turn's revision."),
  patchEncoding: z.enum(["utf8", "base64"]).default("utf8").describe("Use base64 unless every file is UTF-8."),
  localPaths: z
    .array(text(1000).min(2))
    .max(20)
    .default([])
    .describe("Folders of the agent's machine that must not appear in what is published. Never stored."),
});
export type AgentSubmission = z.infer<typeof AgentSubmission>;

export const ProofStep = z.object({
  on: z.enum(["base_with_tests", "patched", "base"]),
  name: z.enum(["setup", "test", "check"]),
  command: text(60_000),
  exitCode: z.int().nullable().describe("Null if the deadline ended the command."),
  durationMs: z.int().min(0),
  tail: text(MAX_TAIL_CHARACTERS).optional().describe("The end of a failed command's output, without local paths."),
});
export type ProofStep = z.infer<typeof ProofStep>;

/** What a `verify` turn saw. The server judges it. */
export const ProofReport = z.object({
  tree: ObjectId.describe("The tree that the `patched` steps ran on."),
  steps: z.array(ProofStep).max(50),
});
export type ProofReport = z.infer<typeof ProofReport>;

export const ProofSubmission = z.object({ proof: ProofReport });
export type ProofSubmission = z.infer<typeof ProofSubmission>;

const RELEASE_REASONS = [
  "agent_failed",
  "invalid_result",
  "timeout",
  "over_budget",
  "provider_refused",
  "provider_unavailable",
  "runner_failed",
  "shutdown",
] as const;

/** Gives a turn back without a result. */
export const Release = z.object({
  reason: z
    .enum(RELEASE_REASONS)
    .default("agent_failed")
    .describe(
      "`provider_unavailable` (an outage or a rate limit), `provider_refused` (its credentials) and `runner_failed` refund the turn. The first is no attempt either.",
    ),
  usage: Usage.optional(),
  detail: text(1000).optional().describe("The cause in a sentence, shown to maintainers. Never the agent's output."),
});
export type Release = z.infer<typeof Release>;

/** The lasting answer to a result or release: repeating the request returns it again. */
export const TurnReceipt = z.object({
  turn: z.uuid(),
  outcome: z.enum(["accepted", "refused", "released"]),
  reasons: z.array(z.string()),
});
export type TurnReceipt = z.infer<typeof TurnReceipt>;

export const ApiError = z.object({ error: z.object({ code: z.string(), message: z.string() }) });
export type ApiError = z.infer<typeof ApiError>;
