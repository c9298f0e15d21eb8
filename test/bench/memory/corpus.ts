import { readFileSync } from "node:fs";

export interface Story {
  file: string;
  symptom: string;
  rootCause: string;
  repair: string;
  keywords: string;
}

export interface Case extends Story {
  query: string;
}

function rows(name: string) {
  return readFileSync(`test/bench/memory/${name}.txt`, "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => line.split(" | "));
}

/** They go with a phrase wherever it is used, so the other cards have them just as the labelled ones do. */
function keywordsByPhrase(labelled: string[][], faults: string[][]) {
  const byFile = new Map(rows("keywords").map(([file, ...words]) => [file, words]));
  const forFaults = rows("fault-keywords");
  return new Map([
    ...faults.map(([effect], line) => [effect, forFaults[line]?.[0]] as const),
    ...labelled.flatMap(
      ([file, ...phrases]) => byFile.get(file)?.map((words, at) => [phrases[at], words] as const) ?? [],
    ),
  ]);
}

function storyWith(
  keywords: ReturnType<typeof keywordsByPhrase>,
  [file, subject, effect, condition, rootCause, repair]: string[],
): Story {
  return {
    keywords: [subject, effect, condition].map((phrase) => keywords.get(phrase)).join(" "),
    file: `src/${file}.ts`,
    symptom: `${subject} ${effect} ${condition}.`,
    rootCause: `${rootCause}.`,
    repair: `${repair}.`,
  };
}

/**
 * The labelled cases, and other cards up to `size`. Each of those has the subject and file of one case, the condition
 * of another, and the effect, cause and repair of a third or of a common fault. So no word is one case's alone.
 */
export function corpus(size: number) {
  const [scored, development, faults] = [rows("scored"), rows("development"), rows("faults")];
  const labelled = [...scored, ...development];
  const keywords = keywordsByPhrase(labelled, faults);
  const story = (row: string[]) => storyWith(keywords, row);
  const borrowed = labelled.map(([, , effect, , rootCause, repair]) => [effect, rootCause, repair]);
  let seed = 1;
  const pick = <Item>(items: Item[]) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return items[seed % items.length] as Item;
  };
  const stories = new Map(labelled.map(story).map((each) => [each.symptom, each]));
  while (stories.size < size) {
    const [[file, subject], [, , , condition]] = [pick(labelled), pick(labelled)];
    const [effect, rootCause, repair] = pick(pick([faults, borrowed]));
    const other = story([file, subject, effect, condition, rootCause, repair] as string[]);
    if (!stories.has(other.symptom)) stories.set(other.symptom, other);
  }
  const cases = (of: string[][]): Case[] => of.map((row) => ({ ...story(row), query: row[6] as string }));
  return { stories: [...stories.values()], scored: cases(scored), development: cases(development) };
}
