import { stripVTControlCharacters } from "node:util";
import { SHAPES } from "../text/secret-shapes.ts";

export interface LogLine {
  text: string;
  /** Whether the CI service marked it as an error. */
  isError: boolean;
}

/** The output of one step of a job, or of the clean-up after the last. */
export type LogStep = LogLine[];

/** The last ones are read. */
export const MAX_LOG_LINES = 100_000;

const CONTROL = /[^\P{Cc}\n\t]|[\p{Cs}\uFEFF]/gu;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z ?/gm;
const MARKER = /^(?:##\[(?:group|endgroup|section|command|error|warning|notice)\]|::(?:end)?group::)/;
export const CLEAN_UP = /^(?:Post job cleanup\.|Cleaning up orphan processes|Stop and remove container)/;
const KEYS = SHAPES.filter(({ kind }) => kind === "private key");

/** A private key's lines count as one, since a scan would not know a few of them alone. */
function splitLines(text: string): string[] {
  const spans = KEYS.flatMap(({ pattern }) => [...text.matchAll(pattern)])
    .map((key) => ({ start: key.indices?.groups?.secret?.[0] ?? key.index, end: key.index + key[0].length }))
    .sort((one, other) => one.start - other.start);
  const lines: string[] = [];
  let start = 0;
  let next = 0;
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) {
    while ((spans[next]?.end ?? Infinity) <= end) next++;
    if ((spans[next]?.start ?? Infinity) <= end) continue;
    lines.push(text.slice(start, end));
    start = end + 1;
  }
  return [...lines, text.slice(start)];
}

/** A log as plain lines, in the steps that GitHub Actions marks. Any other log is one step. */
export function readSteps(log: string): LogStep[] {
  const plain = stripVTControlCharacters(log).replace(/\r\n?/g, "\n").replace(CONTROL, "").replace(TIMESTAMP, "");
  let step: LogStep = [];
  const steps = [step];
  for (const line of splitLines(plain).slice(-MAX_LOG_LINES)) {
    if (line.startsWith("##[group]Run ") || CLEAN_UP.test(line)) {
      step = [];
      steps.push(step);
    }
    const text = line.replace(MARKER, "").trimEnd();
    if (text !== "" && !line.startsWith("##[debug]")) step.push({ text, isError: line.startsWith("##[error]") });
  }
  return steps.filter(({ length }) => length > 0);
}
