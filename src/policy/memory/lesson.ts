import type { Lesson } from "../../protocol/memory.ts";
import type { AgentResult } from "../../protocol/result.ts";
import { withoutInvisible } from "../text/invisible.ts";
import { findSecret } from "../text/secrets.ts";
import { shorten } from "../text/shorten.ts";

const LONGEST_FIELD = 1000;

/** An agent need not name its machine's folders, and a card outlives the machine, so the usual ones are known too. */
const LOCAL_PATH =
  /(?<![\w.~*})\]-])(?:\/(?:home|Users|Volumes|root|mnt|tmp|work(?:spaces?)?|private\/(?:tmp|var)|var\/(?:tmp|folders))\/|[A-Za-z]:(?:\\+|\/)[\p{L}\d_ .-]{2,60}[\\/])[\p{L}\d_.-]/u;
const EMAIL = /(?<![\w.+-])[\w.+-]+@(?:[a-z\d-]+\.)+[a-z]{2,}\b/gi;

const SPEAKER = /^[\s>*#[-]*(?:user|human|assistant|system|agent|ai|tool(?:[ _]\w+)?|thought|observation)[*\]]*:/gim;
const EXCHANGE_IN_A_LINE = /\b(?:user|human): .*\b(?:assistant|ai): /i;
const MESSAGE_MARKUP =
  /"role" *: *"(?:user|assistant|system|tool)"|"type" *: *"tool_(?:use|result)"|<\/?(?:thinking|function_calls|tool_(?:use|call|result))>|<\|im_start\|>/;
/** A line of a terminal, a log or a stack trace. */
const OUTPUT_LINE =
  /^\s*(?:\$ \S|at .+:\d+:\d+\)?$|File ".+", line \d+|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d|(?:not )?ok \d+ )/gm;
/** A command or two is how one says to reproduce something. */
const MOST_OUTPUT_LINES = 3;

/** What a card may keep of a result, or what makes the result unfit to keep for good. */
export function lessonIn(
  {
    summary,
    howToSee,
    why,
    approach,
    lesson,
  }: Pick<AgentResult, "summary" | "howToSee" | "why" | "approach" | "lesson">,
  secrets: readonly string[],
): { lesson: Partial<Lesson> | null; flaw?: string } {
  const fields = Object.entries({ summary, reproduction: howToSee, rootCause: why, repair: approach, ...lesson });
  const said = fields.flatMap(([name, text]) => (text ? { name, text: withoutInvisible(text) } : []));
  // Judged at its full length, since a cut could make a secret unrecognisable.
  const flaw = flawIn(said.map(({ text }) => text).join("\n"), secrets);
  if (flaw) return { lesson: null, flaw };
  const kept = said.map(({ name, text }) => [name, shorten(text.replace(EMAIL, "[email]"), LONGEST_FIELD)]);
  return { lesson: Object.fromEntries(kept) };
}

function flawIn(text: string, secrets: readonly string[]): string | undefined {
  if (findSecret(text, secrets)) return "a secret";
  if (LOCAL_PATH.test(text)) return "a local path";
  const lines = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const isTranscript =
    MESSAGE_MARKUP.test(text) ||
    EXCHANGE_IN_A_LINE.test(text) ||
    lines(SPEAKER) > 1 ||
    lines(OUTPUT_LINE) > MOST_OUTPUT_LINES;
  return isTranscript ? "a transcript or a log" : undefined;
}
