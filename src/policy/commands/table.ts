export const PREFIX = "/fixloop";

export const MAX_COMMANDS = 10;
export const MAX_DEPENDENCIES = 20;
export const MAX_GUIDANCE = 2000;
export const MAX_PREFERENCE = 1000;

/** Every command. A row's `syntax` and `examples` follow the prefix. */
export const COMMANDS = [
  {
    name: "fix",
    syntax: "fix [guidance]",
    meaning: "On an issue, start work. On Fixloop's pull request, take one more turn.",
    examples: ["fix", "fix keep the public API as it is"],
  },
  {
    name: "fix",
    syntax: "fix after #N, owner/repo#N [guidance]",
    meaning: "Start once these pull requests are merged, or these issues completed.",
    examples: ["fix after #12", "fix after #12, acme/api#7: use the new client"],
  },
  {
    name: "diagnose",
    syntax: "diagnose [guidance]",
    meaning: "Have an agent find the cause and explain it in a comment. No patch.",
    examples: ["diagnose"],
  },
  {
    name: "triage",
    syntax: "triage [guidance]",
    meaning: "Have an agent classify the issue and try to reproduce it. No patch.",
    examples: ["triage"],
  },
  {
    name: "plan",
    syntax: "plan",
    meaning: "Say what `fix` would do, and which gates it would meet. No turn.",
    examples: ["plan"],
  },
  {
    name: "watch",
    syntax: "watch",
    meaning: "On a person's pull request, look after it until it ends.",
    examples: ["watch"],
  },
  {
    name: "reviewers",
    syntax: "reviewers",
    meaning: "On any pull request, rank who could review it. Asks nobody.",
    examples: ["reviewers"],
  },
  {
    name: "approve",
    syntax: "approve [gate]",
    meaning: "Say yes to the named gate, or to all that are open.",
    examples: ["approve", "approve push"],
  },
  {
    name: "reject",
    syntax: "reject [gate]",
    meaning: "Say no: drop the work that the gate holds back.",
    examples: ["reject", "reject privileged_ci"],
  },
  {
    name: "answer",
    syntax: "answer TEXT",
    meaning: "Answer the agent's question.",
    examples: ["answer keep the old default"],
  },
  { name: "pause", syntax: "pause", meaning: "Start no turn and publish nothing, until resumed.", examples: ["pause"] },
  { name: "resume", syntax: "resume", meaning: "Go on after a pause.", examples: ["resume"] },
  {
    name: "retry",
    syntax: "retry",
    meaning: "Try again after a failure, or start again after a stop.",
    examples: ["retry"],
  },
  { name: "stop", syntax: "stop", meaning: "End the work and revoke its authority.", examples: ["stop"] },
  {
    name: "remember",
    syntax: "remember TEXT",
    meaning: "Keep a preference for this repository. The reply gives its id.",
    examples: ["remember add no new dependencies", "remember description: write in German"],
  },
  {
    name: "preferences",
    syntax: "preferences",
    meaning: "List the repository's preferences.",
    examples: ["preferences"],
  },
  {
    name: "forget",
    syntax: "forget ID",
    meaning: "Erase a preference or a learning card.",
    examples: ["forget p-1a2b3c4d"],
  },
  {
    name: "rate",
    syntax: "rate good|bad [why]",
    meaning: "Judge the agent's last turn. After `bad`, the fix's learning card is never recalled.",
    examples: ["rate good", "rate bad it hides the cause"],
  },
  { name: "status", syntax: "status", meaning: "Say where the work stands.", examples: ["status"] },
  { name: "help", syntax: "help", meaning: "List these commands.", examples: ["help"] },
] as const;

export type CommandName = (typeof COMMANDS)[number]["name"];

export const COMMAND_NAMES: readonly CommandName[] = [...new Set(COMMANDS.map(({ name }) => name))];

/** A command in inline code, where it starts nothing. */
export function quoted(words: string): string {
  return `\`${PREFIX} ${words}\``;
}

/** The commands as a Markdown table. */
export function commandReference(): string {
  const rows = COMMANDS.map(
    ({ syntax, meaning, examples }) =>
      `| ${quoted(syntax.replace("|", "\\|"))} | ${meaning} | ${examples.map(quoted).join(", ")} |`,
  );
  return ["| Command | Meaning | Examples |", "| --- | --- | --- |", ...rows].join("\n");
}
