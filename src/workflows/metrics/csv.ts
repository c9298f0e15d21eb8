import { toCsv } from "../../policy/metrics/csv.ts";
import { METRICS } from "../../policy/metrics/table.ts";
import type { DailyOutput, ImpactRow, MetricsReport, Snapshot } from "../../protocol/metrics.ts";

export function metricsCsv({ metrics, from, to }: MetricsReport): string {
  const blank = { value: null, notAvailable: null, from, to };
  const rows = METRICS.map(({ name, unit }) => ({ ...blank, metric: name, unit, ...metrics[name] }));
  return toCsv(["metric", "value", "unit", "notAvailable", "from", "to"], rows);
}

export function seriesCsv(series: DailyOutput[]): string {
  return toCsv(["day", "goalsStarted", "pullRequestsOpened", "pullRequestsMerged", "turns", "costUsd"], series);
}

export function snapshotsCsv(rows: Snapshot[]): string {
  const stock = ["openIssues", "openPullRequests"] as const;
  const flow = [
    "issuesOpened",
    "issuesClosed",
    "pullRequestsOpened",
    "pullRequestsMerged",
    "pullRequestsClosed",
  ] as const;
  return toCsv(["repository", "day", ...stock, "previousDay", ...flow], rows);
}

export function impactCsv(rows: ImpactRow[]): string {
  return toCsv(
    ["repository", "month", "metric", "unit", "baseline", "current", "change", "source", "notAvailable"],
    rows,
  );
}
