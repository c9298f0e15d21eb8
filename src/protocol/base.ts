import { z } from "zod";

const Attempt = z.object({
  problems: z.array(z.string()).describe("Each names the table that it held up."),
  againInSeconds: z.number().nullable().describe("When to call again for the rest. Null if that would not help."),
});

export const BaseSync = Attempt.extend({
  written: z.int().describe("The rows that were written and read back."),
  stale: z.int().describe("The rows that are no longer kept up."),
});
export type BaseSync = z.infer<typeof BaseSync>;

export const Orphan = z.object({
  table: z.string(),
  record: z.string(),
  name: z.string(),
  reason: z.enum(["stale", "duplicate"]),
  removed: z.boolean(),
});
export type Orphan = z.infer<typeof Orphan>;

export const BaseOrphans = Attempt.extend({ orphans: z.array(Orphan) });
export type BaseOrphans = z.infer<typeof BaseOrphans>;

export type Attempt = z.infer<typeof Attempt>;
