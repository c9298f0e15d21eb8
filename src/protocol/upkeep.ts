import { z } from "zod";

export const WorkKind = z.enum(["entry", "effect", "goal"]);
export type WorkKind = z.infer<typeof WorkKind>;

export const Parked = z.object({
  id: z.int(),
  kind: WorkKind.describe("An inbox entry, an outside write, or a goal that cannot take its next step."),
  queue: z.string().describe("Where it failed: a queue, or `claim`."),
  repositoryId: z.int().nullable(),
  repository: z.string().nullable(),
  number: z.int().nullable(),
  tries: z.int(),
  error: z.string(),
  parkedAt: z.iso.datetime(),
  retryAt: z.iso.datetime().nullable().describe("When it is tried again by itself. Null for never."),
});
export type Parked = z.infer<typeof Parked>;

export const ParkedSelection = z.object({
  ids: z.union([z.literal("all"), z.array(z.int().positive()).min(1).max(1000)]),
});
export type ParkedSelection = z.infer<typeof ParkedSelection>;

export const Count = z.object({ count: z.int() });
export type Count = z.infer<typeof Count>;

export const QueueDepth = z.object({
  queue: z.string(),
  waiting: z.int(),
  active: z.int(),
  delayed: z.int(),
  pending: z.int().describe("Inbox entries, or for `effects` writes, that the database holds for this queue."),
});
export type QueueDepth = z.infer<typeof QueueDepth>;
