import { Command } from "commander";
import type { Graph } from "../protocol/graph.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report } from "./output.ts";

export function boardsCommands(): Command[] {
  return [graphCommand()];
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
