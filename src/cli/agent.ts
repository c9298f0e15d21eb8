import { Command, InvalidArgumentError, Option } from "commander";
import type { TurnKind } from "../protocol/turn.ts";
import type { Host } from "../runner/hosts/host.ts";

const MOST_TURNS_AT_ONCE = 64;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const HOSTS = ["claude", "codex", "acp", "ark", "command"] as const;

export interface HostOptions {
  host?: (typeof HOSTS)[number];
  command?: string;
  model?: string;
}

interface AgentOptions extends HostOptions {
  isolation: "bubblewrap" | "none";
  concurrency: number;
  once?: boolean;
  kinds?: string[];
  env?: string[];
  mount?: string[];
  workDir?: string;
}

/** Adds the options that choose a coding agent and confine it. */
export function hostOptions(command: Command): Command {
  return command
    .addOption(new Option("--host <name>", "the kind of agent (--command alone implies `command`)").choices(HOSTS))
    .addOption(
      new Option("--isolation <mode>", "how commands are confined")
        .choices(["bubblewrap", "none"])
        .default("bubblewrap"),
    )
    .option("--env <name>", "pass a variable on to the agent's command (repeatable)", collect)
    .option("--mount <path>", "let isolated commands read a file or folder (repeatable)", collect)
    .option(
      "--command <cmd>",
      "the shell command of a `command` or `acp` agent; it runs in the worktree, so name scripts by their full path",
    )
    .option("--model <name>", "the model for `claude` or `codex` (default: the agent's own)");
}

/** The host that the options name, if any. Throws if its program or its sign-in is missing. */
export async function hostFrom(options: HostOptions, env: NodeJS.ProcessEnv): Promise<Host | undefined> {
  const command = options.command?.trim();
  const model = options.model?.trim();
  const name = options.host ?? (command ? "command" : undefined);
  if (model && name !== "claude" && name !== "codex") throw new Error("--model goes with --host claude or codex.");
  if (name === "command" || name === "acp") {
    if (!command) throw new Error(`--host ${name} needs --command CMD.`);
    if (name === "acp") return (await import("../runner/hosts/acp.ts")).acpHost(command);
    return (await import("../runner/hosts/command.ts")).commandHost(command);
  }
  if (command) throw new Error("--command goes with --host command or acp.");
  if (name === "claude") return (await import("../runner/hosts/claude.ts")).claudeHost(env, model);
  if (name === "codex") return (await import("../runner/hosts/codex.ts")).codexHost(env, model);
  return name && (await import("../runner/hosts/ark.ts")).arkHost(env);
}

export function agentCommand(): Command {
  return hostOptions(new Command("agent"))
    .description("claim turns from a Fixloop server, and run them with a coding agent")
    .option("--concurrency <n>", "how many turns run at a time", parseConcurrency, 1)
    .option("--once", "wait up to 30 seconds for one turn, run it, and exit")
    .option(
      "--kinds <kinds>",
      "claim only these kinds of turn, comma-separated; `verify` alone needs no agent",
      collect,
    )
    .option("--work-dir <dir>", "where the cache and worktrees go (default: ~/.cache/fixloop/runner)")
    .addHelpText("after", "\nFIXLOOP_URL names the server. FIXLOOP_TOKEN comes from `fixloop token create NAME`.")
    .action(run);
}

async function run(options: AgentOptions): Promise<void> {
  const url = required("FIXLOOP_URL", "the address of the Fixloop server");
  const token = required("FIXLOOP_TOKEN", "a token from `fixloop token create NAME`");
  const host = await hostFrom(options, process.env);
  const { runAgent } = await import("../runner/runner.ts");
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    await runAgent({
      url,
      token,
      host,
      kinds: options.kinds && (await parseKinds(options.kinds)),
      isolation: options.isolation,
      concurrency: options.concurrency,
      once: options.once,
      env: options.env,
      mounts: options.mount,
      workDirectory: options.workDir,
      signal: stopping.signal,
      report: console.log,
    });
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

function required(name: string, meaning: string): string {
  const value = process.env[name]?.trim();
  if (!value) throw new Error(`Set ${name} to ${meaning}.`);
  return value;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parseConcurrency(value: string): number {
  const count = Number(value);
  if (Number.isInteger(count) && count >= 1 && count <= MOST_TURNS_AT_ONCE) return count;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MOST_TURNS_AT_ONCE}.`);
}

async function parseKinds(lists: string[]): Promise<TurnKind[]> {
  const { TURN_KINDS } = await import("../protocol/turn.ts");
  return lists
    .flatMap((list) => list.split(","))
    .map((name) => {
      const kind = TURN_KINDS.find((known) => known === name.trim().toLowerCase());
      if (!kind) throw new Error(`--kinds: "${name}" is not one of ${TURN_KINDS.join(", ")}.`);
      return kind;
    });
}
