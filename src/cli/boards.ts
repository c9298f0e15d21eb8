import { Command } from "commander";
import type { Graph } from "../protocol/graph.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report } from "./output.ts";

export function boardsCommands(): Command[] {
  return [graphCommand(), baseCommand()];
}

function baseCommand(): Command {
  const command = new Command("base").description("keep a Lark Base up to date");
  command
    .command("sync")
    .description("set up the Base's tables, and write what has changed")
    .option("--json", "print JSON")
    .action(async (options: Reporting) => (await import("./base.ts")).sync(options));
  command
    .command("orphans")
    .description("list the rows that Fixloop wrote and no longer keeps up")
    .option("--remove", "remove them")
    .option("--json", "print JSON")
    .action(async (options: Reporting & { remove?: boolean }) => (await import("./base.ts")).orphans(options));
  return command;
}

function graphCommand(): Command {
  return new Command("graph")
    .description("print the progress graph as Mermaid")
    .argument("[repository]", "OWNER/REPO (default: all)")
    .option("--json", "print JSON")
    .action(async (repository: string | undefined, options: Reporting) => {
      const query = repository === undefined ? "" : `?${new URLSearchParams({ repository: repository.trim() })}`;
      const { toMermaid } = await import("../policy/graph/mermaid.ts");
      report(options, await callServer<Graph>("GET", `/graph${query}`), toMermaid);
    });
}
