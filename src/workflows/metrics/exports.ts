import { z } from "zod";
import type { Store } from "../../kernel/transaction.ts";
import type { Period, Scope } from "../../policy/metrics/period.ts";
import { DailyOutput, ImpactRow, MetricsReport, Snapshot } from "../../protocol/metrics.ts";
import { impactCsv, metricsCsv, seriesCsv, snapshotsCsv } from "./csv.ts";
import { monthlyImpact } from "./impact.ts";
import { dailySeries, metricsReport } from "./report.ts";
import { snapshots } from "./snapshots.ts";

type Read<Data> = (store: Store, within: Scope & Period) => Promise<Data>;

export interface Export {
  name: string;
  summary: string;
  schema: z.ZodType;
  read: Read<{ data: object; csv(): string }>;
}

function described<Data extends object>(
  name: string,
  summary: string,
  schema: z.ZodType<Data>,
  read: Read<Data>,
  asCsv: (data: Data) => string,
): Export {
  const readBoth: Export["read"] = async (store, within) => {
    const data = await read(store, within);
    return { data, csv: (): string => asCsv(data) };
  };
  return { name, summary, schema, read: readBoth };
}

/** What the API and the dashboard hand out as JSON or CSV. */
export const EXPORTS: Export[] = [
  described("metrics", "Fixloop's metrics for a period", MetricsReport, metricsReport, metricsCsv),
  described("daily", "Fixloop's output on each day of a period", z.array(DailyOutput), dailySeries, seriesCsv),
  described(
    "snapshots",
    "The repositories' own issues and pull requests, by day",
    z.array(Snapshot),
    snapshots,
    snapshotsCsv,
  ),
  described(
    "impact",
    "Each of the last twelve months against the one before",
    z.array(ImpactRow),
    monthlyImpact,
    impactCsv,
  ),
];
