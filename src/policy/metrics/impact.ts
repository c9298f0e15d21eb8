import type { ImpactRow, Measure, Snapshot } from "../../protocol/metrics.ts";
import { dayOf, monthOf, monthStart } from "./period.ts";
import { type StoredSnapshot, withFlow } from "./snapshots.ts";
import { METRICS } from "./table.ts";
import type { Tally } from "./tally.ts";

/** What is known of one repository. */
export interface History {
  tallyOf(month: string): Tally | undefined;
  /** Oldest first. */
  snapshots: StoredSnapshot[];
}

type Row = Omit<ImpactRow, "repositoryId" | "repository">;
type Subject = Pick<Row, "metric" | "label" | "unit" | "source">;

const OUTPUT = [
  "issues_selected",
  "pull_requests_opened",
  "pull_requests_merged",
  "merge_rate",
  "first_push_ci_rate",
  "reverts",
  "time_to_review_ready",
  "turns_per_merged_fix",
  "cost_per_merged_fix",
];

const STOCK_AND_FLOW = [
  ["repository_open_issues", "Open issues", "openIssues"],
  ["repository_open_pull_requests", "Open pull requests", "openPullRequests"],
  ["repository_issues_opened", "All issues opened", "issuesOpened"],
  ["repository_issues_closed", "All issues closed", "issuesClosed"],
  ["repository_pull_requests_opened", "All pull requests opened", "pullRequestsOpened"],
  ["repository_pull_requests_merged", "All pull requests merged", "pullRequestsMerged"],
] as const;

/** Each month against the one before, the latest first, and none from before anything was known. */
export function impactOf(history: History, months: Date[]): Row[] {
  const first = months.findIndex((month) => history.tallyOf(monthOf(month)) ?? summaryOf(history.snapshots, month));
  return (first < 0 ? [] : months.slice(first)).reverse().flatMap((month) => rowsOf(history, month));
}

function rowsOf({ tallyOf, snapshots }: History, start: Date): Row[] {
  const [month, previous] = [monthOf(start), monthStart(start, -1)];
  const [tallyBefore = {}, tally = {}] = [tallyOf(monthOf(previous)), tallyOf(month)];
  const [summaryBefore, summary] = [summaryOf(snapshots, previous), summaryOf(snapshots, start)];
  const output = METRICS.filter(({ name }) => OUTPUT.includes(name)).map(({ name, label, unit, measure }) =>
    compare({ metric: name, label, unit, source: "fixloop" }, measure(tallyBefore), measure(tally)),
  );
  const repository = STOCK_AND_FLOW.map(([metric, label, field]) => {
    const measure = (of: Snapshot | undefined): Measure => {
      const value = of?.[field] ?? null;
      if (value !== null) return { value };
      return { notAvailable: of ? "The month has only one snapshot." : "The month has no snapshot." };
    };
    return compare({ metric, label, unit: "count", source: "github" }, measure(summaryBefore), measure(summary));
  });
  return [...output, ...repository].map((row) => ({ month, ...row }));
}

/** A snapshot is taken as its day begins, so the one of the first of a month also closes the month before. */
function summaryOf(snapshots: StoredSnapshot[], month: Date): Snapshot | undefined {
  const [start, end] = [dayOf(month), dayOf(monthStart(month, 1))];
  const [first, ...rest] = snapshots.filter(({ day }) => day >= start && day <= end);
  const last = rest.at(-1);
  return last ? withFlow(last, first) : first && withFlow(first, undefined);
}

function compare(subject: Subject, before: Measure, now: Measure): Omit<Row, "month"> {
  const baseline = "value" in before ? before.value : null;
  if ("notAvailable" in now) return { ...subject, baseline, current: null, change: null, ...now };
  // Rounded, or 0.3 less 0.1 would have seventeen digits.
  const change = baseline === null ? null : Number((now.value - baseline).toFixed(9));
  return { ...subject, baseline, current: now.value, change, notAvailable: null };
}
