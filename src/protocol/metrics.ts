import { z } from "zod";
import { RepositoryName } from "./fields.ts";

/** Ten years. */
export const LONGEST_PERIOD_DAYS = 3660;

export const Unit = z.enum(["count", "rate", "seconds", "dollars", "turns"]);
export type Unit = z.infer<typeof Unit>;

export const Measure = z.union([z.object({ value: z.number() }), z.object({ notAvailable: z.string() })]);
export type Measure = z.infer<typeof Measure>;

export const DailyOutput = z.object({
  day: z.iso.date(),
  goalsStarted: z.int(),
  pullRequestsOpened: z.int(),
  pullRequestsMerged: z.int(),
  turns: z.int(),
  costUsd: z.number().nullable().describe("Null if no host reported a cost."),
});
export type DailyOutput = z.infer<typeof DailyOutput>;

export const MetricsReport = z.object({
  from: z.iso.datetime(),
  to: z.iso.datetime().describe("The first moment after the period."),
  metrics: z.record(z.string(), Measure).describe("By name. Rates run from 0 to 1."),
  series: z.array(DailyOutput).describe("Every day of the period, in UTC."),
});
export type MetricsReport = z.infer<typeof MetricsReport>;

const flow = z.int().nullable().describe("The net change since `previousDay`.");

export const Snapshot = z.object({
  repositoryId: z.int(),
  repository: z.string(),
  day: z.iso.date(),
  openIssues: z.int(),
  openPullRequests: z.int(),
  previousDay: z.iso.date().nullable().describe("The day of the snapshot before. Null for the first."),
  issuesOpened: flow,
  issuesClosed: flow,
  pullRequestsOpened: flow,
  pullRequestsMerged: flow,
  pullRequestsClosed: flow,
});
export type Snapshot = z.infer<typeof Snapshot>;

export const ImpactRow = z.object({
  repositoryId: z.int(),
  repository: z.string(),
  month: z.string().describe("YYYY-MM, in UTC."),
  metric: z.string(),
  label: z.string(),
  unit: Unit,
  baseline: z.number().nullable().describe("The month before. Null without evidence."),
  current: z.number().nullable(),
  change: z.number().nullable().describe("`current` less `baseline`."),
  source: z.enum(["fixloop", "github"]).describe("Fixloop's own rows, or the snapshots of the whole repository."),
  notAvailable: z.string().nullable().describe("Why `current` is null."),
});
export type ImpactRow = z.infer<typeof ImpactRow>;

const date = z.iso.date("Expected a date such as 2026-03-31");

export const ExportQuery = z.object({
  repository: RepositoryName.optional().describe("owner/name. Without it, all repositories."),
  format: z.enum(["json", "csv"]).default("json"),
});

export const PeriodQuery = z.object({
  days: z.coerce.number().pipe(z.int().min(1).max(LONGEST_PERIOD_DAYS)).optional().describe("30 by default."),
  since: date.optional().describe("The first day, in place of `days`."),
  until: date.optional().describe("The last day. Today by default."),
});
export type PeriodQuery = z.infer<typeof PeriodQuery>;
