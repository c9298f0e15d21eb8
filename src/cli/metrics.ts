import { Command, Option } from "commander";
import type { MetricsOptions } from "./metrics-views.ts";

export function metricsCommands(): Command[] {
  const command = new Command("metrics")
    .description("show what Fixloop has achieved, in one repository or in all")
    .argument("[repository]", "OWNER/REPO, or its URL")
    .option("--days <n>", "how many days to cover (default: 30)")
    .option("--since <date>", "the first day, such as 2026-03-01")
    .option("--until <date>", "the last day (default: today, in UTC)")
    .option("--daily", "list the output of each day")
    .addOption(new Option("--snapshots", "list the repositories' own daily stock and flow").conflicts("daily"))
    .addOption(
      new Option("--impact", "compare each month with the one before").conflicts([
        "daily",
        "snapshots",
        "days",
        "since",
        "until",
      ]),
    )
    .option("--json", "print JSON")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action(async (repository: string | undefined, options: MetricsOptions) =>
      (await import("./metrics-views.ts")).showMetrics(repository, options),
    );
  return [command];
}
