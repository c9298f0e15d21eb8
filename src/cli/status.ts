import { Command } from "commander";
import type { GoalStatus } from "../protocol/outcome.ts";
import type { GoalSummary } from "../protocol/status.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report, table } from "./output.ts";
import { referencePath } from "./reference.ts";

export function statusCommand(): Command {
  return new Command("status")
    .description("show where one goal stands, or list the goals")
    .argument("[goal]", "OWNER/REPO#N, or the URL of an issue or pull request")
    .option("--limit <n>", "how many goals to list", "100")
    .option("--json", "print JSON")
    .action(async (goal: string | undefined, options: Reporting & { limit: string }) => {
      if (goal === undefined) {
        const goals = await callServer<GoalSummary[]>("GET", `/goals?limit=${encodeURIComponent(options.limit)}`);
        return report(options, goals, describeAll);
      }
      report(options, await callServer<GoalStatus>("GET", `/goals/${referencePath(goal)}`), describeOne);
    });
}

function describeAll(goals: GoalSummary[]): string {
  if (goals.length === 0) return "No goals yet. Comment `/fixloop fix` on an issue to start one.";
  const rows = goals.map(({ repository, issue, stage, pullRequest, turnsSpent, costUsd }) => [
    `${repository}#${issue}`,
    stage,
    pullRequest ? `#${pullRequest}` : "",
    String(turnsSpent),
    costUsd === null ? "" : dollars(costUsd),
  ]);
  return table(["GOAL", "STAGE", "PULL REQUEST", "TURNS", "COST"], rows);
}

function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

function describeOne(goal: GoalStatus): string {
  const { repository, issue, stage, turnsSpent, turnsAllowed, costUsd, tokens, draft } = goal;
  const spent = [
    `${turnsSpent} of ${turnsAllowed} turns spent`,
    ...(costUsd === null ? [] : [dollars(costUsd)]),
    ...(tokens === null ? [] : [`${tokens.toLocaleString("en-US")} tokens`]),
  ];
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line.replaceAll("\n", "\n  ")}`);
  return [
    `${repository}#${issue}: ${stage} (${spent.join(", ")})`,
    ...indented(goal.reasons),
    ...(goal.setbacks.length > 0 ? ["What went wrong last:", ...indented(goal.setbacks)] : []),
    ...goal.gates.flatMap(({ kind, question, reasons }) => [`Gate ${kind}: ${question}`, ...indented(reasons)]),
    ...(goal.wouldWrite.length > 0 ? ["Dry run:", ...indented(goal.wouldWrite)] : []),
    ...(draft ? ["Held back:", ...indented([draft.replaceAll("\r\n", "\n").trimEnd()])] : []),
  ].join("\n");
}
