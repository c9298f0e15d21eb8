import { html } from "hono/html";
import { formatValue } from "../../../policy/metrics/format.ts";
import { type Period, periodOf, type Scope } from "../../../policy/metrics/period.ts";
import { METRICS, type Metric } from "../../../policy/metrics/table.ts";
import { type ImpactRow, type MetricsReport, PeriodQuery, type Snapshot } from "../../../protocol/metrics.ts";
import { EXPORTS } from "../../../workflows/metrics/exports.ts";
import { monthlyImpact } from "../../../workflows/metrics/impact.ts";
import { metricsReport } from "../../../workflows/metrics/report.ts";
import { snapshots } from "../../../workflows/metrics/snapshots.ts";
import type { Html } from "../../layout.ts";
import { chart } from "../chart.ts";
import { panel, table } from "../parts.ts";
import { phrase } from "../prose.ts";
import { heading, link, shell } from "../shell.ts";
import { checked, download, notFound, Problem, type Visit } from "../visit.ts";

const HEADLINES = ["pull_requests_merged", "merge_rate", "proof_rate", "time_to_review_ready"];
const PERIODS = [7, 30, 90, 365];

function periodIn({ app, c, repositoryIds }: Visit): Scope & Period {
  const period = periodOf(checked(PeriodQuery, c.req.query()), app.clock());
  if ("problem" in period) throw new Problem(400, period.problem);
  return { repositoryIds, ...period };
}

export async function metricsExport(visit: Visit): Promise<Response> {
  const [, name, format] = /^(\w+)\.(csv|json)$/.exec(visit.c.req.param("file") ?? "") ?? [];
  const chosen = EXPORTS.find((each) => each.name === name);
  if (!chosen) throw notFound();
  const { data, csv } = await chosen.read(visit.app, periodIn(visit));
  return format === "csv"
    ? download(visit.c, `${name}.csv`, csv())
    : download(visit.c, `${name}.json`, JSON.stringify(data));
}

export async function metricsPage(visit: Visit): Promise<Response> {
  const { app, repository } = visit;
  const within = periodIn(visit);
  const [report, stock, impact] = await Promise.all([
    metricsReport(app, within),
    snapshots(app, within),
    repository && monthlyImpact(app, within),
  ]);
  const days = report.series.length;
  const periods = [...new Set([...PERIODS, days])].map(
    (each) => html`<option value="${each}" ${each === days && "selected"}>${each} days</option>`,
  );
  const downloads = EXPORTS.map(({ name, summary }) => [
    summary,
    ...["csv", "json"].map(
      (format) => html`<a href="${link(visit, `/metrics/${name}.${format}`, { days })}">${name}.${format}</a>`,
    ),
  ]);
  const groups = [...new Set(METRICS.map(({ group }) => group))];
  const content = html`
    ${await heading(visit, "Metrics", "Fixloop's own output. Days are in UTC.", html`<select name="days" aria-label="Period">${periods}</select>`)}
    <dl class="headlines">${METRICS.filter(({ name }) => HEADLINES.includes(name)).map((metric) => figure(metric, report))}</dl>
    <div class="halves">${charts(report)}</div>
    <div class="flowing">
      ${groups.map((name) => panel(name, html`<dl class="figures">${METRICS.filter(({ group }) => group === name).map((metric) => figure(metric, report))}</dl>`))}
    </div>
    <h2 class="section">Beside the repositories' own figures</h2>
    <div class="halves">${stockPanel(stock, report)} ${impactPanel(impact)}</div>
    ${panel("Downloads", table("Downloads", ["What", "CSV", "JSON"], downloads, ""))}`;
  return shell(visit, { title: "Metrics", tab: "Metrics", live: false }, content);
}

function figure({ name, label, unit, definition }: Metric, { metrics }: MetricsReport): Html {
  const measure = metrics[name] ?? { notAvailable: "" };
  const [value, note] =
    "value" in measure ? [formatValue(measure.value, unit), definition] : ["n/a", measure.notAvailable];
  return html`<div><dt>${label}</dt><dd class="${"value" in measure ? "value" : "value muted"}">${value}</dd><dd class="muted small">${phrase(note)}</dd></div>`;
}

function charts({ series }: MetricsReport): Html[] {
  const days = series.map(({ day }) => day);
  const pullRequests = chart(days, [
    { name: "Opened", tone: "good", values: series.map((day) => day.pullRequestsOpened) },
    { name: "Merged", tone: "done", values: series.map((day) => day.pullRequestsMerged) },
  ]);
  const work = chart(days, [
    { name: "Goals started", tone: "attention", values: series.map((day) => day.goalsStarted) },
    { name: "Turns", tone: "progress", values: series.map((day) => day.turns) },
  ]);
  return [panel("Pull requests a day", pullRequests), panel("Work a day", work)];
}

function stockPanel(stock: Snapshot[], { series }: MetricsReport): Html {
  // A repository whose snapshot was missed on a day counts as it last was.
  const latest = new Map<number, Snapshot>();
  const sums = new Map<string, { issues: number; pullRequests: number }>();
  const sum = { issues: 0, pullRequests: 0 };
  for (const snapshot of stock.toSorted((a, b) => a.day.localeCompare(b.day))) {
    const before = latest.get(snapshot.repositoryId);
    latest.set(snapshot.repositoryId, snapshot);
    sum.issues += snapshot.openIssues - (before?.openIssues ?? 0);
    sum.pullRequests += snapshot.openPullRequests - (before?.openPullRequests ?? 0);
    sums.set(snapshot.day, { ...sum });
  }
  const days = series.map(({ day }) => day);
  const drawn = chart(days, [
    { name: "Issues", tone: "attention", values: days.map((day) => sums.get(day)?.issues) },
    { name: "Pull requests", tone: "progress", values: days.map((day) => sums.get(day)?.pullRequests) },
  ]);
  return panel(
    "Open on GitHub, by anyone",
    sums.size > 0 ? drawn : html`<p class="muted">No snapshot yet. One is taken each day.</p>`,
  );
}

function impactPanel(impact: ImpactRow[] | undefined): Html {
  const month = impact
    ?.map((row) => row.month)
    .sort()
    .at(-1);
  const rows = (impact ?? [])
    .filter((row) => row.month === month)
    .map(({ label, unit, baseline, current, change, source }) => [
      label,
      ...[baseline, current].map((value) => (value === null ? "n/a" : formatValue(value, unit))),
      change === null ? "n/a" : formatValue(change, unit, { change: true }),
      source === "github" ? "GitHub" : "Fixloop",
    ]);
  const none = impact ? "Nothing has happened here yet." : "Choose a repository to see this month against the last.";
  return panel(
    `Monthly impact${month ? `: ${month}` : ""}`,
    table("Impact", ["Metric", "Baseline", "Current", "Change", "Source"], rows, none),
  );
}
