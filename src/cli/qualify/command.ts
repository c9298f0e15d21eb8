import { Command } from "commander";
import { type HostOptions, hostFrom, hostOptions } from "../agent.ts";
import { type Reporting, report } from "../output.ts";
import { stopSignal } from "../signals.ts";

interface QualifyOptions extends HostOptions, Reporting {
  isolation: "bubblewrap" | "none";
  env?: string[];
  mount?: string[];
}

export function qualifyCommand(): Command {
  return hostOptions(new Command("qualify"))
    .description("test a coding agent on four small cases, against a simulated GitHub")
    .option("--json", "print JSON")
    .action(run);
}

async function run(options: QualifyOptions): Promise<void> {
  const host = await hostFrom(options, process.env);
  if (!host) throw new Error("Name the agent to qualify, with --host NAME or --command CMD.");
  const { describeQualification, qualify } = await import("./qualify.ts");
  const { isolation, env, mount: mounts } = options;
  const result = await qualify(host, { isolation, env, mounts, signal: stopSignal(), report: console.error });
  report(options, result, describeQualification);
  if (result.worker !== "pass" || result.host !== "pass") process.exitCode = 1;
}
