import { formatValue } from "../policy/metrics/format.ts";
import { METRICS } from "../policy/metrics/table.ts";
import type { DailyOutput, ImpactRow, MetricsReport, Snapshot, Unit } from "../protocol/metrics.ts";
import { impactCsv, metricsCsv, seriesCsv, snapshotsCsv } from "../workflows/metrics/csv.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report, table } from "./output.ts";
import { repositoryName } from "./reference.ts";

export interface MetricsOptions extends Reporting {
  csv?: boolean;
  days?: string;
  since?: string;
  until?: string;
  daily?: boolean;
  snapshots?: boolean;
  impact?: boolean;
}

export function showMetrics(target: string | undefined, options: MetricsOptions): Promise<void> {
  const repository = target === undefined ? undefined : repositoryName(target);
  const { days, since, until } = options;
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ repository, days, since, until }))
    if (value !== undefined) query.set(name, value);

  async function show<Data>(
    path: string,
    csv: (data: Data) => string,
    describe: (data: Data) => string,
  ): Promise<void> {
    const data = await callServer<Data>("GET", `${path}?${query}`);
    if (options.csv) process.stdout.write(csv(data));
    else report(options, data, describe);
  }
  if (options.daily) return show("/metrics/daily", seriesCsv, describeDays);
  if (options.snapshots) return show("/metrics/snapshots", snapshotsCsv, describeSnapshots);
  if (options.impact) return show("/metrics/impact", impactCsv, describeImpact);
  return show("/metrics", metricsCsv, (data) => describeMetrics(repository ?? "All repositories", data));
}

function cell(value: number | null, unit: Unit = "count", change = false): string {
  return value === null ? "-" : formatValue(value, unit, { change });
}

function describeMetrics(scope: string, { metrics, series }: MetricsReport): string {
  const rows = METRICS.flatMap(({ name, label, group, unit }, index) => {
    const measure = metrics[name];
    const heading = METRICS[index - 1]?.group === group ? [] : [[""], [group.toUpperCase()]];
    if (!measure) return heading;
    return [...heading, [`  ${label}`, "value" in measure ? cell(measure.value, unit) : `- ${measure.notAvailable}`]];
  });
  return `${scope}, ${series[0]?.day} to ${series.at(-1)?.day} (UTC)${table(["", ""], rows)}`;
}

function describeDays(series: DailyOutput[]): string {
  const rows = series.map(({ day, goalsStarted, pullRequestsOpened, pullRequestsMerged, turns, costUsd }) => [
    day,
    ...[goalsStarted, pullRequestsOpened, pullRequestsMerged, turns].map((count) => cell(count)),
    cell(costUsd, "dollars"),
  ]);
  return table(["DAY", "GOALS", "OPENED", "MERGED", "TURNS", "COST"], rows);
}

function describeSnapshots(snapshots: Snapshot[]): string {
  if (snapshots.length === 0)
    return "No snapshot in this period. The first comes soon after a repository's first goal.";
  const rows = snapshots.map((row) => [
    row.repository,
    row.day,
    ...[row.openIssues, row.issuesOpened, row.issuesClosed].map((count) => cell(count)),
    ...[row.openPullRequests, row.pullRequestsOpened, row.pullRequestsMerged, row.pullRequestsClosed].map((count) =>
      cell(count),
    ),
  ]);
  return table(
    ["REPOSITORY", "DAY", "OPEN ISSUES", "OPENED", "CLOSED", "OPEN PULLS", "OPENED", "MERGED", "CLOSED"],
    rows,
  );
}

function describeImpact(impact: ImpactRow[]): string {
  if (impact.length === 0) return "Nothing to compare yet. Comment `/fixloop fix` on an issue to start a goal.";
  const rows = impact.map(({ repository, month, label, unit, baseline, current, change, source }) => [
    repository,
    month,
    label,
    cell(baseline, unit),
    cell(current, unit),
    cell(change, unit, true),
    source,
  ]);
  return table(["REPOSITORY", "MONTH", "METRIC", "BASELINE", "CURRENT", "CHANGE", "SOURCE"], rows);
}
