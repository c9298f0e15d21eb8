import type { Lesson } from "../../protocol/memory.ts";
import type { AgentResult } from "../../protocol/result.ts";
import { withoutInvisible } from "../text/invisible.ts";
import { findSecret } from "../text/secrets.ts";
import { shorten } from "../text/shorten.ts";

const LONGEST_FIELD = 600;

/** An agent need not name its machine's folders, and a card outlives the machine, so the usual ones are known too. */
const LOCAL_PATH =
  /(?<![\w.~*})\]-])(?:\/(?:home|Users)\/[\w.-]+\/|\/(?:root|tmp|workspaces?|private\/(?:tmp|var)|var\/folders)\/[\w.-]|[A-Za-z]:(?:\\+|\/)(?:Users|Temp)[\\/])/;

const SPEAKER = /^[\s>*#[-]*(?:user|human|assistant|system|agent|ai|tool(?:[ _]\w+)?|thought|observation)[*\]]*:/gim;
const MESSAGE_MARKUP =
  /"role" *: *"(?:user|assistant|system|tool)"|"type" *: *"tool_(?:use|result)"|<\/?(?:thinking|function_calls|tool_(?:use|call|result))>|<\|im_start\|>/;
/** A line of a terminal, a log or a stack trace. */
const OUTPUT_LINE =
  /^\s*(?:\$ \S|at .+:\d+:\d+\)?$|File ".+", line \d+|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d|(?:not )?ok \d+ )/gm;
/** A command or two is how one says to reproduce something. */
const MOST_OUTPUT_LINES = 3;

/** What a result says that a card could use, at its full length. */
export function lessonIn({ summary, howToSee, why, approach, lesson }: AgentResult): Partial<Lesson> {
  const fields = Object.entries({ summary, reproduction: howToSee, rootCause: why, repair: approach, ...lesson });
  return Object.fromEntries(fields.flatMap(([name, text]) => (text ? [[name, withoutInvisible(text)]] : [])));
}

export function abridged(lesson: Partial<Lesson>): Partial<Lesson> {
  return Object.fromEntries(Object.entries(lesson).map(([name, text]) => [name, shorten(text, LONGEST_FIELD)]));
}

/** What makes a lesson unfit to keep for good, if anything does. */
export async function flawIn(lesson: Partial<Lesson>, secrets: readonly string[]): Promise<string | undefined> {
  const text = Object.values(lesson).join("\n");
  if (await findSecret(text, secrets)) return "a secret";
  if (LOCAL_PATH.test(text)) return "a local path";
  const lines = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const isTranscript = MESSAGE_MARKUP.test(text) || lines(SPEAKER) > 1 || lines(OUTPUT_LINE) > MOST_OUTPUT_LINES;
  return isTranscript ? "a transcript or a log" : undefined;
}
