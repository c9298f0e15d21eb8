import { Command } from "commander";
import { clipped } from "../policy/text/shorten.ts";
import { counted, duration, spending } from "../policy/wording/amounts.ts";
import type { GoalStatus } from "../protocol/outcome.ts";
import type { GoalSummary } from "../protocol/status.ts";
import type { Handoff } from "../protocol/story.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report, table } from "./output.ts";
import { referencePath } from "./reference.ts";

const GOAL = "OWNER/REPO#N, or the URL of an issue or pull request";
const LONGEST_TITLE = 50;

export function statusCommands(): Command[] {
  const status = new Command("status")
    .description("show where one goal stands, or list the goals")
    .argument("[goal]", GOAL)
    .option("--limit <n>", "how many goals to list", "100")
    .option("--json", "print JSON")
    .action(async (goal: string | undefined, options: Reporting & { limit: string }) => {
      if (goal === undefined) {
        const goals = await callServer<GoalSummary[]>("GET", `/goals?limit=${encodeURIComponent(options.limit)}`);
        return report(options, goals, describeAll);
      }
      report(options, await callServer<GoalStatus>("GET", `/goals/${referencePath(goal)}`), describeOne);
    });
  const handoff = new Command("handoff")
    .description("print a goal's review packet, for a person or another agent")
    .argument("<goal>", GOAL)
    .option("--json", "print JSON")
    .action(async (goal: string, options: Reporting) => {
      report(
        options,
        await callServer<Handoff>("GET", `/goals/${referencePath(goal)}/handoff`),
        ({ packet }) => packet,
      );
    });
  return [status, handoff];
}

function describeAll(goals: GoalSummary[]): string {
  if (goals.length === 0) return "No goals yet. Comment `/fixloop fix` on an issue to start one.";
  const rows = goals.map(({ repository, issue, title, stage, pullRequest, turnsSpent, costUsd, changedAt }) => [
    `${repository}#${issue}`,
    stage,
    pullRequest ? `#${pullRequest}` : "",
    String(turnsSpent),
    spending({ costUsd }).join(),
    `${duration(new Date(changedAt), new Date())} ago`,
    clipped(title ?? "", LONGEST_TITLE),
  ]);
  return table(["GOAL", "STAGE", "PULL REQUEST", "TURNS", "COST", "CHANGED", "TITLE"], rows);
}

function describeOne(goal: GoalStatus): string {
  const { repository, issue, stage, turnsSpent, turnsAllowed, proof, links, drafts } = goal;
  const spent = [`${turnsSpent} of ${counted(turnsAllowed, "turn")} spent`, ...spending(goal)];
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line.replaceAll("\n", "\n  ")}`);
  const under = (heading: string, lines: string[]): string[] => (lines.length > 0 ? [heading, ...indented(lines)] : []);
  return [
    `${repository}#${issue}: ${stage} (${spent.join(", ")})`,
    ...indented([goal.title ?? [], links.pullRequest ?? links.issue, goal.reasons].flat()),
    ...(proof.state === "none" ? [] : [`Proof: ${proof.summary}`]),
    ...under("Risks:", goal.risks),
    ...under("What went wrong last:", goal.setbacks),
    ...goal.gates.flatMap(({ kind, question, reasons }) => [`Gate ${kind}: ${question}`, ...indented(reasons)]),
    ...under("Dry run:", goal.wouldWrite),
    `Next: ${goal.nextAction.text}`,
    ...indented(goal.nextAction.options.map(({ command, effect }) => `/fixloop ${command}, to ${effect}`)),
    ...drafts.flatMap(({ kind, text }) => under(`Held back (${kind}):`, [text.replaceAll("\r\n", "\n").trimEnd()])),
  ].join("\n");
}
