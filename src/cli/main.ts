#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { agentCommand, collect } from "./agent.ts";
import { boardsCommands } from "./boards.ts";
import { explainCommand } from "./explain.ts";
import { memoryCommands } from "./memory.ts";
import { metricsCommands } from "./metrics.ts";
import type { Reporting } from "./output.ts";
import { qualifyCommand } from "./qualify/command.ts";
import type { ReviewersOptions } from "./reviewers.ts";
import type { SandboxOptions } from "./sandbox.ts";
import { statusCommands } from "./status.ts";
import { steeringCommands } from "./steer.ts";
import { tokenCommand } from "./token.ts";
import { upkeepCommands } from "./upkeep.ts";

const { description, version } = createRequire(import.meta.url)("../../../package.json") as Record<
  "description" | "version",
  string
>;

// Each command loads its code only when it runs, so that the small ones start fast.
const program = new Command("fixloop").description(description).version(version);

function add(commands: Command[]): void {
  for (const command of commands) program.addCommand(command);
}

program.commandsGroup("Try it:");
program
  .command("demo")
  .description("play the whole job against a simulated GitHub")
  .option("--keep", "afterwards, keep the dashboard open on that story")
  .action(async (options: { keep?: boolean }) => (await import("./demo/demo.ts")).runDemo(options));
program
  .command("sandbox")
  .description("run the App against a simulated GitHub, until stopped")
  .option("--no-app", "start only the simulator; `fixloop serve` under the printed variables is the App")
  .option("--database-url <url>", "use the scaled deployment on this Postgres")
  .option("--redis-url <url>", "and on this Redis")
  .option("--json", "print JSON")
  .action(async (options: SandboxOptions & Reporting) => (await import("./sandbox-command.ts")).runSandbox(options));

program.commandsGroup("The server:");
program
  .command("serve")
  .description("run the App; without credentials, serve the page that registers it")
  .option("--no-workers", "leave the queues to `fixloop worker` processes")
  .action(async (options: { workers: boolean }) => (await import("./operate.ts")).serve(options));
program
  .command("worker")
  .description("work the queues of a scaled deployment")
  .action(async () => (await import("./operate.ts")).work());
program
  .command("migrate")
  .description("bring the database up to date, as `serve` and `worker` do at start")
  .action(async () => (await import("./operate.ts")).migrate());
program
  .command("doctor")
  .description("check the installation, or say why nothing is happening on a goal")
  .argument("[target]", "OWNER/REPO, OWNER/REPO#N or a URL")
  .option("--json", "print JSON")
  .action(async (target: string | undefined, options: Reporting) =>
    (await import("./doctor.ts")).runDoctor(target, options),
  );
add(upkeepCommands());

program.commandsGroup("Agents:");
add([tokenCommand(), agentCommand(), qualifyCommand()]);

program.commandsGroup("Look:");
add([...statusCommands(), explainCommand(), ...metricsCommands(), ...boardsCommands(), ...memoryCommands()]);

program.commandsGroup("Steer:");
add(steeringCommands());

program.commandsGroup("In a clone, with no server:");
program
  .command("config")
  .description("work with a repository's config")
  .command("check")
  .description("check a config file, and print what it amounts to")
  .argument("[file]", "the file", ".github/fixloop.yml")
  .option("--json", "print JSON")
  .action(async (file: string, options: Reporting) => (await import("./config-check.ts")).checkConfig(file, options));
program
  .command("reviewers")
  .description("rank the reviewers of a change from a local clone, with no server")
  .argument("[files...]", "paths from the repository's root (default: what HEAD changed since the base)")
  .option("--repo-path <dir>", "the clone", ".")
  .requiredOption("--base-ref <ref>", "where history, CODEOWNERS and the config are read")
  .option("--author <login>", "who wrote the change (default: the first --exclude)")
  .option("--exclude <login>", "never suggest them; repeatable", collect)
  .option("--json", "print JSON")
  .action(async (files: string[], options: ReviewersOptions) =>
    (await import("./reviewers.ts")).suggestReviewers(files, options),
  );

try {
  await program.parseAsync();
} catch (error) {
  console.error(`fixloop: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
