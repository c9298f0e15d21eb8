import type { GoalStatus } from "../../protocol/outcome.ts";
import type { parseConfig } from "../config-file.ts";
import { type Verdict, verdict } from "./verdict.ts";

export interface Configured {
  name: string;
  archived: boolean;
  parsed: ReturnType<typeof parseConfig>;
}

/** What is known of the commands on an issue that has no goal. */
export interface Commands {
  /** Who gave one without write access. */
  refused: string[];
  handled: boolean;
  pending: boolean;
}

export function judgeConfigs(repositories: Configured[]): Verdict {
  const problems = repositories.flatMap(({ name, archived, parsed }) => [
    archived && `${name} is archived, so Fixloop does nothing there.`,
    ...("problems" in parsed ? parsed.problems.map((problem) => `The config of ${name}: ${problem}`) : []),
  ]);
  const names = repositories.map(({ name }) => name).join(", ");
  return verdict(problems, names ? `Valid in ${names}.` : "No repository is in use yet. Name one to check its config.");
}

/** A dry run is somebody's choice, so it is told and does not fail. */
export function judgeDryRuns(repositories: Configured[]): Verdict {
  const names = repositories
    .filter(({ parsed }) => "config" in parsed && parsed.config.dry_run)
    .map(({ name }) => name);
  const on = `On in ${names.join(", ")}: Fixloop writes nothing there, not even a comment, until \`dry_run\` is removed from the config.`;
  return { ok: true, detail: names.length > 0 ? on : "Off." };
}

/** Fails where the goal will not move until a person acts. */
export function judgeGoal({ repository, issue, stage, reasons, setbacks, gates, wouldWrite }: GoalStatus): Verdict {
  const lines = [
    `${repository}#${issue}: ${stage}`,
    ...reasons,
    ...setbacks,
    ...gates.flatMap(({ kind, question, reasons }) => [`Gate ${kind}: ${question}`, ...reasons]),
    ...wouldWrite.map((write) => `The dry run holds back: ${write}`),
  ];
  return {
    ok: gates.length === 0 && wouldWrite.length === 0 && stage !== "paused",
    detail: [...new Set(lines)].join("\n"),
  };
}

export function judgeMissingGoal({ refused, handled, pending }: Commands): Verdict {
  const causes = [
    pending && "A command has arrived, and is still in the queue.",
    refused.length > 0 && `A command was refused, for lack of write access: ${[...new Set(refused)].join(", ")}.`,
    handled && "A command was handled and started nothing. Any reply to it says why.",
  ].filter(Boolean);
  const none =
    "No command has arrived. Someone with write access must begin a line of a new comment with `/fixloop fix`; edits and bots do not count.";
  return { ok: false, detail: ["There is no goal.", ...(causes.length > 0 ? causes : [none])].join("\n") };
}
