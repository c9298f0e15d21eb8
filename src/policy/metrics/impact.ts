import { DAY, later } from "../../platform/clock.ts";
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

/** A longer one would credit a month with too much of the one before. */
const LONGEST_GAP = 7 * DAY;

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
  const isKnown = (month: Date): boolean =>
    history.tallyOf(monthOf(month)) !== undefined ||
    history.snapshots.some(({ day }) => day.startsWith(monthOf(month)));
  const hasBaseline = (month: Date): boolean =>
    [monthStart(month, -1), ...months].some((earlier) => earlier < month && isKnown(earlier));
  return months
    .filter((month) => isKnown(month) || hasBaseline(month))
    .reverse()
    .flatMap((month) => rowsOf(history, month, hasBaseline(month)));
}

function rowsOf({ tallyOf, snapshots }: History, start: Date, hasBaseline: boolean): Row[] {
  const [month, previous] = [monthOf(start), monthStart(start, -1)];
  const [tallyBefore = {}, tally = {}] = [tallyOf(monthOf(previous)), tallyOf(month)];
  const [summaryBefore, summary] = [summaryOf(snapshots, previous), summaryOf(snapshots, start)];
  const output = METRICS.filter(({ name }) => OUTPUT.includes(name)).map(({ name, label, unit, measure }) =>
    compare(
      { metric: name, label, unit, source: "fixloop" },
      hasBaseline ? measure(tallyBefore) : undefined,
      measure(tally),
    ),
  );
  const repository = STOCK_AND_FLOW.map(([metric, label, field]) => {
    const measure = (of: Snapshot | undefined): Measure => {
      const value = of?.[field] ?? null;
      if (value !== null) return { value };
      return { notAvailable: of ? "No snapshot shows how the month began." : "The month has no snapshot." };
    };
    return compare({ metric, label, unit: "count", source: "github" }, measure(summaryBefore), measure(summary));
  });
  return [...output, ...repository].map((row) => ({ month, ...row }));
}

/** A snapshot is taken as its day begins. The last one by the first of a month ends one month and begins the next. */
function summaryOf(snapshots: StoredSnapshot[], month: Date): Snapshot | undefined {
  const lastWithin = (from: Date, to: Date): StoredSnapshot | undefined =>
    snapshots.findLast(({ day }) => day >= dayOf(from) && day <= dayOf(to));
  const [first, last] = [lastWithin(later(month, -LONGEST_GAP), month), lastWithin(month, monthStart(month, 1))];
  return last && withFlow(last, first === last ? undefined : first);
}

function compare(subject: Subject, before: Measure | undefined, now: Measure): Omit<Row, "month"> {
  const baseline = before && "value" in before ? before.value : null;
  if ("notAvailable" in now) return { ...subject, baseline, current: null, change: null, ...now };
  // Rounded, or 0.3 less 0.1 would have seventeen digits.
  const change = baseline === null ? null : Number((now.value - baseline).toFixed(9));
  return { ...subject, baseline, current: now.value, change, notAvailable: null };
}
