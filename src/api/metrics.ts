import { z } from "zod";
import { locateRepository } from "../github/access.ts";
import { findRepositoryByName } from "../kernel/repositories.ts";
import { type Period, periodOf, type Scope } from "../policy/metrics/period.ts";
import { DailyOutput, ExportQuery, ImpactRow, MetricsReport, PeriodQuery, Snapshot } from "../protocol/metrics.ts";
import type { App } from "../workflows/app.ts";
import { impactCsv, metricsCsv, seriesCsv, snapshotsCsv } from "../workflows/metrics/csv.ts";
import { monthlyImpact } from "../workflows/metrics/impact.ts";
import { dailySeries, metricsReport } from "../workflows/metrics/report.ts";
import { snapshots } from "../workflows/metrics/snapshots.ts";
import { errors, failure, valid } from "./http.ts";
import type { OperatorRoute } from "./operator-route.ts";

const InPeriod = ExportQuery.extend(PeriodQuery.shape);

interface Export<Data> {
  path: string;
  summary: string;
  query: typeof ExportQuery | typeof InPeriod;
  schema: z.ZodType<Data>;
  read(app: App, within: Scope & Period): Promise<Data>;
  csv(data: Data): string;
}

export function metricsRoutes(operatorRoute: OperatorRoute, app: App): void {
  function serve<Data extends object>({ path, summary, query, schema, read, csv }: Export<Data>): void {
    const content = { "application/json": { schema }, "text/csv": { schema: z.string() } };
    const responses = {
      200: { description: "JSON, or CSV with `format=csv`.", content },
      ...errors({ 404: "The App is not installed on the repository." }),
    };
    operatorRoute({ method: "get", path, summary, request: { query }, responses }, async (context) => {
      const { repository, format, ...days } = valid(query, context.req.query());
      const period = periodOf(days, app.clock());
      if ("problem" in period) throw failure(400, "invalid_request", period.problem);
      const data = await read(app, { ...(await scopeOf(app, repository)), ...period });
      return format === "csv" ? context.body(csv(data), 200, { "content-type": "text/csv; charset=utf-8" }) : data;
    });
  }

  serve({
    path: "/metrics",
    summary: "Fixloop's metrics for a period",
    query: InPeriod,
    schema: MetricsReport,
    read: metricsReport,
    csv: metricsCsv,
  });
  serve({
    path: "/metrics/daily",
    summary: "Fixloop's output on each day of a period",
    query: InPeriod,
    schema: z.array(DailyOutput),
    read: dailySeries,
    csv: seriesCsv,
  });
  serve({
    path: "/metrics/snapshots",
    summary: "The repositories' own open and finished issues and pull requests, by day",
    query: InPeriod,
    schema: z.array(Snapshot),
    read: snapshots,
    csv: snapshotsCsv,
  });
  serve({
    path: "/metrics/impact",
    summary: "Each of the last twelve months against the one before",
    query: ExportQuery,
    schema: z.array(ImpactRow),
    read: monthlyImpact,
    csv: impactCsv,
  });
}

/** A repository in which nothing has happened yet is known only to GitHub. */
async function scopeOf({ db, github }: App, name: string | undefined): Promise<Scope> {
  if (name === undefined) return { repositoryIds: "all" };
  const found = (await findRepositoryByName(db, name)) ?? (await locateRepository(github, name));
  if (!found) throw failure(404, "unknown_repository", `The App is not installed on ${name}, or it does not exist.`);
  return { repositoryIds: [found.id] };
}
