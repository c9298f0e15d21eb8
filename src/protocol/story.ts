import { z } from "zod";
import { ACTIONS } from "./config.ts";
import { GoalStatus } from "./outcome.ts";
import { AgentResult } from "./result.ts";

export const Moment = z.object({
  at: z.iso.datetime(),
  kind: z.enum(["command", "decision", "turn", "gate", "write", "note"]),
  title: z.string(),
  details: z.array(z.string()),
});
export type Moment = z.infer<typeof Moment>;

export const GrantRecord = z.object({
  action: z.enum(ACTIONS),
  by: z.string(),
  at: z.iso.datetime(),
  scope: z.enum(["goal", "one_write"]),
  state: z.enum(["in_force", "expired", "revoked", "ended_with_goal"]),
});
export type GrantRecord = z.infer<typeof GrantRecord>;

export const WriteRecord = z.object({
  write: z.string(),
  state: z.enum(["pending", "done", "withheld", "failed"]),
  authority: z.string(),
  receipt: z.string().describe("What was read back, or why the write failed."),
});
export type WriteRecord = z.infer<typeof WriteRecord>;

/** A goal's outcome and how it came about. Sentences are Markdown. */
export const GoalStory = GoalStatus.extend({
  account: AgentResult.pick({ summary: true, why: true, approach: true, howToSee: true })
    .array()
    .describe("What the agents said of their patches, until the goal ends. Plain text, and not verified."),
  timeline: z.array(Moment),
  grants: z.array(GrantRecord),
  writes: z.array(WriteRecord),
});
export type GoalStory = z.infer<typeof GoalStory>;

export const Handoff = GoalStory.extend({ packet: z.string().describe("All of it as one Markdown document.") });
export type Handoff = z.infer<typeof Handoff>;
