import { nearest } from "../text/spelling.ts";
import { type Decision, parseDecision } from "./decision.ts";
import { asksToWait, type Fix, parseFix } from "./fix.ts";
import { type NearMiss, nearMiss } from "./hints.ts";
import { inOrdinaryText } from "./ordinary-text.ts";
import { COMMAND_NAMES, type CommandName, MAX_COMMANDS, MAX_DEPENDENCIES, MAX_GUIDANCE, PREFIX } from "./table.ts";
import { parseTeaching, type Teaching } from "./teach.ts";

export type { Reference } from "./fix.ts";
export type Command =
  | Fix
  | Decision
  | Teaching
  | { name: "diagnose" | "triage" | "answer"; guidance: string }
  | { name: "plan" | "pause" | "resume" | "watch" | "reviewers" | "preferences" | "retry" | "stop" | "status" | "help" }
  | NearMiss;

const NAME = PREFIX.slice(1);

/** A line that opens by addressing somebody, and not with a path or a file name. */
const ADDRESS =
  /(?<![^\n])[^\S\n]*(?<address>(?:\/[^\S\n]*|[@\\])(?<name>fix[^\S\n]+loop|[a-z][\w-]{4,19}))(?![\w/\\-]|\.\w)(?<rest>[^\n]*)(?=\n?(?<nextLine>[^\n]*))/gi;

/** Lines are read until this many address Fixloop, live or quoted; no comment written by hand comes near it. */
const MAX_CANDIDATES = 500;

type Candidate = { offset: number; address: string; rest: string; nextLine: string };

/** The commands and near misses in a comment, in order and without repeats. */
export function parseCommands(body: string): Command[] {
  const markdown = body
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\0", "\uFFFD");
  const candidates = findCandidates(markdown);
  if (candidates.length === 0) return [];
  const live = candidates.length > MAX_CANDIDATES ? undefined : inOrdinaryText(markdown, candidates);
  if (!live) return [nearMiss({ kind: "too_much_markup" })];

  const commands = new Map<string, Command>();
  for (const command of live.map(parseLine)) if (command) commands.set(JSON.stringify(command), command);
  return commands.size > MAX_COMMANDS ? [nearMiss({ kind: "too_many_commands" })] : withOneFix([...commands.values()]);
}

/** Several `fix` lines add up. Beside a mistyped line none counts, as that may be the one that says to wait. */
function withOneFix(commands: Command[]): Command[] {
  const fixes = commands.filter((command) => command.name === "fix");
  if (commands.some(({ name }) => name === "near_miss")) return commands.filter(({ name }) => name !== "fix");
  const after = [...new Map(fixes.flatMap((fix) => fix.after).map((each) => [JSON.stringify(each), each])).values()];
  const guidance = fixes.flatMap((fix) => fix.guidance || []).join("\n");
  const merged: Command =
    after.length > MAX_DEPENDENCIES ? nearMiss({ kind: "too_many_dependencies" }) : { name: "fix", after, guidance };
  return commands.flatMap((command) => (command.name !== "fix" ? command : command === fixes[0] ? merged : []));
}

function findCandidates(markdown: string): Candidate[] {
  const candidates: Candidate[] = [];
  for (const match of markdown.matchAll(ADDRESS)) {
    const { address = "", name = "", rest = "", nextLine = "" } = match.groups ?? {};
    if (!nearest(name.toLowerCase(), [NAME]) && !gluedCommand(address)) continue;
    const offset = match.index + match[0].length - rest.length;
    if (candidates.push({ offset, address: address.toLowerCase(), rest, nextLine }) > MAX_CANDIDATES) break;
  }
  return candidates;
}

function parseLine({ address, rest, nextLine }: Candidate): Command | undefined {
  if (address !== PREFIX) return parseMisaddressed(address, rest);
  const [opening = "", typed = ""] = /^[\s:,]*((?:[\p{L}\d_]|[-./'][\p{L}\d])*)/u.exec(rest) ?? [];
  const name = COMMAND_NAMES.find((known) => known === typed.toLowerCase());
  const words = rest.slice(opening.length);
  const text = words.replace(/^[\s:,]+/, "").trim();
  switch (name) {
    case undefined:
      return misspelt(commandMeant(rest));
    case "fix":
      return parseFix(words, nextLine);
    case "approve":
    case "reject":
      return parseDecision(name, words);
    case "diagnose":
    case "triage":
    case "answer":
      return withText(name, text);
    case "remember":
    case "forget":
    case "rate":
      return parseTeaching(name, text);
    case "retry":
    case "resume":
      return asksToWait(words) ? nearMiss({ kind: "dependency" }) : { name };
    default:
      return { name };
  }
}

function withText(name: "diagnose" | "triage" | "answer", guidance: string): Command {
  if (guidance.length > MAX_GUIDANCE) return nearMiss({ kind: "long_guidance" });
  if (name === "answer") return guidance ? { name, guidance } : nearMiss({ kind: "no_answer" });
  return asksToWait(guidance) ? nearMiss({ kind: "dependency" }) : { name, guidance };
}

/** "@fixloop is quick" and another bot's "/fixlog now" are not meant for us; "@fixloop fix" and "/fixlop" are. */
function parseMisaddressed(address: string, rest: string): NearMiss | undefined {
  const suggestion = gluedCommand(address) ?? commandMeant(rest);
  return suggestion || !/\p{L}/u.test(rest) ? misspelt(suggestion) : undefined;
}

/** The command in "/fixloopfix" or "/fixloop-stop". */
function gluedCommand(address: string): CommandName | undefined {
  const typed = address.toLowerCase().replace(/[_-]/, "");
  return typed.startsWith(PREFIX) ? COMMAND_NAMES.find((name) => typed === PREFIX + name) : undefined;
}

function commandMeant(rest: string): CommandName | undefined {
  const word = /^(?:\[bot\])?\W*(?:(?:please|can you|could you)\s+)*([a-z]+)/i.exec(rest)?.[1];
  return word ? nearest(word.toLowerCase(), COMMAND_NAMES) : undefined;
}

function misspelt(suggestion: CommandName | undefined): NearMiss {
  return nearMiss(suggestion ? { kind: "spelling", suggestion } : { kind: "spelling" });
}
