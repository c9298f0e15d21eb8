import { SHAPES, type Shape } from "./secret-shapes.ts";
import { lineAt, replaceSpans, type Span } from "./spans.ts";

/** A shorter value, such as a development database's password, is an ordinary word too. */
const SHORTEST_KNOWN = 8;

type Finding = Span & { kind: string };

/** The first credential in `text`, but never its value. `known` are the exact values of our own secrets. */
export function findSecret(text: string, known: readonly string[] = []): { kind: string; line: number } | undefined {
  const firsts = searches(text, known).flatMap(([first]) => first ?? []);
  const [earliest] = firsts.sort((a, b) => a.start - b.start);
  return earliest && { kind: earliest.kind, line: lineAt(text, earliest.start) };
}

/** `text` with `[redacted]` in place of every credential. */
export function redactSecrets(text: string, known: readonly string[] = []): string {
  const findings = searches(text, known).flatMap((search) => [...search]);
  return replaceSpans(text, findings, "[redacted]");
}

function searches(text: string, known: readonly string[]): Iterable<Finding>[] {
  const values = known.map((value) => value.trim()).filter((value) => value.length >= SHORTEST_KNOWN);
  return [...values.map((value) => findValue(text, value)), ...SHAPES.map((shape) => findShape(text, shape))];
}

function* findValue(text: string, value: string): Generator<Finding> {
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    yield { kind: "Fixloop credential", start, end: start + value.length };
  }
}

function* findShape(text: string, { kind, pattern, isReal }: Shape): Generator<Finding> {
  for (const match of text.matchAll(pattern)) {
    const [start, end] = match.indices?.groups?.secret ?? [match.index, match.index + match[0].length];
    if (isReal(text.slice(start, end))) yield { kind, start, end };
  }
}
