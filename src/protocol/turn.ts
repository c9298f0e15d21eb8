import { z } from "zod";
import { IssueNumber, ObjectId, RepositoryName } from "./fields.ts";
import { TurnMemory } from "./memory.ts";

export const TURN_KINDS = ["fix", "diagnose", "triage", "follow_up", "verify"] as const;
export const TurnKind = z.enum(TURN_KINDS);
export type TurnKind = z.infer<typeof TurnKind>;

export const Trust = z.enum(["writer", "outsider"]).describe("Whether the author can write to the repository.");
export type Trust = z.infer<typeof Trust>;

/** Something the agent should weigh. Its text is data, whatever it says. */
export const Evidence = z.object({
  kind: z.enum([
    "guidance",
    "comment",
    "earlier_turn",
    "failed_proof",
    "failed_check",
    "review",
    "thread",
    "conflict",
    "pull_request",
    "capability_gap",
  ]),
  text: z.string(),
  author: z.string().optional(),
  trust: Trust.optional(),
  id: z.string().optional().describe("The thread that a comment is in, or what a disposition or a gap is named by."),
  needsDisposition: z.literal(true).optional(),
  path: z.string().optional(),
  line: z.int().optional(),
});
export type Evidence = z.infer<typeof Evidence>;

/** What a `verify` turn runs. Commands go through the shell exactly as given. */
export const Verification = z.object({
  patch: z.base64().describe("`git diff --binary` against the turn's revision. Empty to verify the revision itself."),
  tree: ObjectId.describe("The tree that the whole patch must produce."),
  testFiles: z.array(z.string()).describe("The changed paths, deleted ones too, that are laid over the base."),
  setup: z.string().optional(),
  test: z.string().optional(),
  testOnBase: z.boolean().describe("Whether `test` also runs on the base plus `testFiles`."),
  base: ObjectId.optional().describe("The base for `testOnBase`, where that is not the turn's revision."),
  checks: z.array(z.string()),
});
export type Verification = z.infer<typeof Verification>;

/** Durations, not times, so that a runner's clock need not agree with the server's. */
export const Lease = z.object({
  fence: z.int().describe("Grows with every claim of the task."),
  expiresInSeconds: z.number(),
  heartbeatSeconds: z.number().describe("A runner must keep to it. For an interactive token it is advice."),
  deadlineInSeconds: z.number().describe("The work must stop by then; heartbeats do not move it."),
});
export type Lease = z.infer<typeof Lease>;

export const Turn = z.object({
  id: z.uuid(),
  kind: TurnKind,
  repository: z.string().describe("owner/name"),
  repositoryId: z.int(),
  revision: ObjectId.describe("What the patch is made against. In a conflict, the new base."),
  mergeHead: ObjectId.optional().describe("In a conflict, the pull request's head: merge it into `revision`."),
  issue: z.object({ number: z.int(), title: z.string(), body: z.string(), author: z.string(), trust: Trust }),
  prompt: z.string(),
  evidence: z.array(Evidence),
  memory: TurnMemory.optional().describe("Advice, which the checkout outranks. The prompt has it too."),
  limits: z.object({
    files: z.int(),
    lines: z.int(),
    minutes: z.number(),
    costUsd: z.number().optional(),
    tokens: z.int().optional(),
    protectedPaths: z.array(z.string()),
  }),
  validation: z.object({
    setup: z.string().optional(),
    test: z.string().optional(),
    checks: z.array(z.string()),
    testPaths: z.array(z.string()),
  }),
  verification: Verification.optional().describe("Only in a `verify` turn."),
  checkout: z
    .object({ url: z.string(), token: z.string() })
    .describe("Read-only, for this repository alone. Git takes it as the password of `x-access-token`."),
  lease: Lease,
});
export type Turn = z.infer<typeof Turn>;

export const LONGEST_WAIT_SECONDS = 50;

export const ClaimRequest = z
  .object({
    claimId: z.uuid().optional().describe("Send the same id again after a lost reply to get the same turn."),
    waitSeconds: z.number().min(0).max(LONGEST_WAIT_SECONDS).default(25),
    kinds: z.array(TurnKind).min(1).optional().describe("Narrows what the token may claim."),
    repository: RepositoryName.optional().describe("Only a turn in this repository, as owner/name."),
    issue: IssueNumber.optional().describe("Only a turn for this issue or pull request. Needs `repository`."),
  })
  .refine(({ repository, issue }) => repository || !issue, { path: ["repository"], error: "Required with `issue`" });
export type ClaimRequest = z.infer<typeof ClaimRequest>;
