import { z } from "zod";
import { locateRepository } from "../github/access.ts";
import { findRepositoryByName } from "../kernel/repositories.ts";
import { periodOf, type Scope } from "../policy/metrics/period.ts";
import { ExportQuery, PeriodQuery } from "../protocol/metrics.ts";
import type { App } from "../workflows/app.ts";
import { EXPORTS } from "../workflows/metrics/exports.ts";
import { errors, failure, notInstalled, valid } from "./http.ts";
import type { OperatorRoute } from "./operator-route.ts";

const InPeriod = ExportQuery.extend(PeriodQuery.shape);

export function metricsRoutes(operatorRoute: OperatorRoute, app: App): void {
  for (const { name, summary, schema, read } of EXPORTS) {
    const path = name === "metrics" ? "/metrics" : `/metrics/${name}`;
    const query = name === "impact" ? ExportQuery : InPeriod;
    const content = { "application/json": { schema }, "text/csv": { schema: z.string() } };
    const responses = {
      200: { description: "JSON, or CSV with `format=csv`.", content },
      ...errors({ 404: "The App is not installed on the repository." }),
    };
    operatorRoute({ method: "get", path, summary, request: { query }, responses }, async (context) => {
      const { repository, format, ...days } = valid(query, context.req.query());
      const period = periodOf(days, app.clock());
      if ("problem" in period) throw failure(400, "invalid_request", period.problem);
      const { data, csv } = await read(app, { ...(await scopeOf(app, repository)), ...period });
      return format === "csv" ? context.body(csv(), 200, { "content-type": "text/csv; charset=utf-8" }) : data;
    });
  }
}

/** A repository in which nothing has happened yet is known only to GitHub. */
async function scopeOf({ db, github }: App, name: string | undefined): Promise<Scope> {
  if (name === undefined) return { repositoryIds: "all" };
  const found = (await findRepositoryByName(db, name)) ?? (await locateRepository(github, name));
  if (!found) throw notInstalled(name);
  return { repositoryIds: [found.id] };
}
