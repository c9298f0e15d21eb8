import { Command } from "commander";
import { COMMANDS } from "../policy/commands/table.ts";
import type { CapabilityGap, OpenGate } from "../protocol/status.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report, table } from "./output.ts";
import { referencePath } from "./reference.ts";

/** The command line has its own of these names. */
const TAKEN = ["status", "reviewers", "help"];
const WHOLE = /^[\w-]+(\/[\w.-]+)?$/;
const [ALL_OF_IT, ANY_ISSUE] = ["; OWNER/REPO or OWNER for all of it", ", of any issue in the repository"];
const TARGETS: Record<string, string> = {
  pause: ALL_OF_IT,
  resume: ALL_OF_IT,
  remember: ANY_ISSUE,
  preferences: ANY_ISSUE,
  forget: ANY_ISSUE,
};

/** Every command that a comment can carry, and the operator's lists of what waits for somebody. */
export function steeringCommands(): Command[] {
  const rows = COMMANDS.filter(
    (row) => !TAKEN.includes(row.name) && row === COMMANDS.find(({ name }) => name === row.name),
  );
  return [...rows.map(({ name, meaning }) => orderCommand(name, meaning)), gatesCommand(), gapsCommand()];
}

function orderCommand(name: string, meaning: string): Command {
  const takesWhole = TARGETS[name] === ALL_OF_IT;
  return new Command(name)
    .description(meaning.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, ""))
    .argument("<target>", `OWNER/REPO#N or a URL${TARGETS[name] ?? ""}`)
    .argument("[words...]", `what follows \`/fixloop ${name}\` in a comment`)
    .option("--json", "print JSON")
    .action(async (target: string, words: string[], options: Reporting) => {
      if (takesWhole && WHOLE.test(target)) {
        const paused = name === "pause";
        const pause = await callServer("PUT", "/pauses", { target, paused });
        return report(options, pause, () => `${target} is ${paused ? "paused" : "resumed"}.`);
      }
      const command = [name, ...words].join(" ");
      const answer = await callServer<{ reply: string }>("POST", `/goals/${referencePath(target)}/commands`, {
        command,
      });
      report(options, answer, ({ reply }) => reply || "Done.");
    });
}

function gatesCommand(): Command {
  const describe = ({ repository, issue, kind, question, reasons }: OpenGate): string =>
    [`${repository}#${issue} ${kind}: ${question}`, ...reasons].join("\n").replaceAll("\n", "\n  ");
  return new Command("gates")
    .description("list the questions that wait for a maintainer")
    .option("--json", "print JSON")
    .action(async (options: Reporting) =>
      report(
        options,
        await callServer<OpenGate[]>("GET", "/gates"),
        (gates) => gates.map(describe).join("\n") || "No gate is open.",
      ),
    );
}

function gapsCommand(): Command {
  const describe = (gaps: CapabilityGap[]): string =>
    gaps.length === 0
      ? "No agent has reported a gap."
      : table(
          ["REPOSITORY", "GAP", "STATE", "DETAIL"],
          gaps.map(({ repository, name, state, detail }) => [repository, name, state, detail]),
        );
  const gaps = new Command("gaps").description("the tools and access that agents have lacked");
  gaps
    .command("list", { isDefault: true })
    .description("list them")
    .option("--json", "print JSON")
    .action(async (options: Reporting) => report(options, await callServer<CapabilityGap[]>("GET", "/gaps"), describe));
  gaps
    .command("fixed <repository> <name>")
    .description("say that one is fixed, for a later turn to confirm")
    .option("--json", "print JSON")
    .action(async (repository: string, name: string, options: Reporting) =>
      report(
        options,
        await callServer("POST", "/gaps/fixed", { repository, name }),
        () => "A later turn will confirm it.",
      ),
    );
  return gaps;
}
