import { saveUnchanged } from "../../kernel/metrics/observations.ts";
import { SOURCES } from "../../kernel/metrics/sources.ts";
import { tallies } from "../../kernel/metrics/tallies.ts";
import type { Store } from "../../kernel/transaction.ts";
import { daysIn, type Period, type Scope } from "../../policy/metrics/period.ts";
import { measureAll } from "../../policy/metrics/table.ts";
import type { DailyOutput, MetricsReport } from "../../protocol/metrics.ts";

/** Fixloop's own output in these repositories. */
export async function metricsReport(
  store: Pick<Store, "db" | "clock" | "log">,
  within: Scope & Period,
): Promise<MetricsReport> {
  await saveUnchanged(store);
  const [tally = {}] = (await tallies(store.db, within, Object.values(SOURCES), "whole")).values();
  return {
    from: within.from.toISOString(),
    to: within.to.toISOString(),
    metrics: measureAll(tally),
    series: await dailySeries(store, within),
  };
}

export async function dailySeries({ db }: Pick<Store, "db">, within: Scope & Period): Promise<DailyOutput[]> {
  const byDay = await tallies(db, within, [SOURCES.started, SOURCES.opened, SOURCES.finished, SOURCES.turns], "day");
  return daysIn(within).map((day) => {
    const { goalsStarted = 0, opened = 0, merged = 0, turns = 0, cost = null } = byDay.get(day) ?? {};
    return { day, goalsStarted, pullRequestsOpened: opened, pullRequestsMerged: merged, turns, costUsd: cost };
  });
}
