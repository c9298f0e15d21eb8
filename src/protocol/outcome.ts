import { z } from "zod";
import { AgentResult, ProofStep } from "./result.ts";
import { Gate, GoalSummary, Sequel } from "./status.ts";

const PROOF_STATES = ["none", "pending", "proven", "weak", "unproven", "outdated", "failed"] as const;

/** All that follows from a goal's own rows. Sentences are Markdown; titles, names and paths are plain text. */
export const Outcome = GoalSummary.omit({ costUsd: true, tokens: true, changedAt: true }).extend({
  turnsAllowed: z.int(),
  reasons: z.array(z.string()).describe("Why the goal stands where it does."),
  setbacks: z.array(z.string()).describe("What went wrong last, until the goal gets past it."),
  gates: z.array(Gate),
  revision: z.object({
    base: z.string().nullable().describe("What the first patch was made against."),
    head: z.string().nullable().describe("The pull request's."),
    merge: z.string().nullable(),
  }),
  reproduction: AgentResult.shape.reproduction.unwrap().nullable().describe("As the agent last reported it."),
  proof: z
    .object({
      state: z.enum(PROOF_STATES),
      summary: z.string(),
      tree: z.string().nullable(),
      steps: z.array(ProofStep.omit({ tail: true })),
    })
    .describe("About the pull request's present head, or else the patch under way. Only a `verify` turn counts."),
  changedFiles: z
    .array(z.string())
    .describe("By the agents' patches in the pull request, or else by the one under way."),
  checks: z.array(
    z.object({ name: z.string(), state: z.enum(["pending", "passed", "failed", "cancelled"]), required: z.boolean() }),
  ),
  review: z
    .object({
      decision: z.enum(["approved", "changes_requested", "review_required"]).nullable(),
      reviews: z.array(
        z.object({ author: z.string(), verdict: z.enum(["approved", "changes_requested"]), onHead: z.boolean() }),
      ),
      requested: z.array(z.string()),
      unresolvedThreads: z.int(),
    })
    .nullable()
    .describe("Like `checks`, only while the pull request is open."),
  risks: z.array(z.string()),
  nextAction: z.object({
    by: z.enum(["maintainer", "reviewer", "agent", "runner", "ci", "fixloop", "nobody"]),
    text: z.string(),
    options: z.array(z.object({ command: z.string(), effect: z.string() })).describe("What a maintainer can say."),
  }),
  sequel: Sequel.nullable().describe("What came of the goal's ending."),
});
export type Outcome = z.infer<typeof Outcome>;

export const Draft = z.object({ kind: z.enum(["description", "patch", "comment", "issue"]), text: z.string() });
export type Draft = z.infer<typeof Draft>;

export const GoalStatus = GoalSummary.extend(Outcome.shape).extend({
  links: z.object({ issue: z.url(), pullRequest: z.url().nullable() }),
  drafts: z.array(Draft).describe("What a gate or a dry run holds back, as the agent wrote it."),
  wouldWrite: z.array(z.string()).describe("In a dry run, the writes that are due."),
});
export type GoalStatus = z.infer<typeof GoalStatus>;
