import type { Preference, Surface, TurnMemory } from "../../protocol/memory.ts";
import { quoted } from "../commands/table.ts";
import { code, inertLine } from "../text/markdown.ts";
import { bullets, paragraphs } from "../wording/list.ts";
import { MAX_PREFERENCES } from "./preferences.ts";

const LONGEST_LISTED = 300;
const LONGEST_SUMMARY = 400;

const EFFECTS: Record<Surface, string> = {
  planning: "Agents get it when they plan a patch in this repository.",
  description: "Agents get it when they write a pull request's prose.",
  summary: "Agents get it when they write the summary that a reviewer is sent in chat.",
  hours: "Review requests in chat wait for that window.",
};

const CONFLICT = "The preferences for hours disagree, so the operator's window holds until all but one are forgotten.";

export const MEMORY_REPLIES = {
  remembered: ({ id, surface }: Preference, conflicts: boolean): string =>
    `Remembered as ${code(id)}. ${conflicts ? CONFLICT : EFFECTS[surface]} To take it back: ${quoted(`forget ${id}`)}`,
  inexactHours: (): string =>
    `Nothing was remembered. Hours need an exact window: ${quoted("remember hours: mon-fri 09:00-17:00 Europe/Berlin")}`,
  full: (): string =>
    `Nothing was remembered: a repository can have ${MAX_PREFERENCES} preferences. ${quoted("preferences")} lists them.`,
  unknown: (): string => `Nothing in this repository has that id. ${quoted("preferences")} lists the preferences.`,
  preferences: (preferences: Preference[]): string =>
    preferences.length === 0
      ? `This repository has no preferences. ${quoted("remember TEXT")} adds one.`
      : paragraphs(
          `This repository's preferences. ${quoted("forget ID")} removes one.`,
          bullets(
            preferences.map(
              ({ id, surface, text }) => `${code(id)} (${surface}): ${code(inertLine(text, LONGEST_LISTED))}`,
            ),
          ),
        ),
  nothingToRate: (): string => "No agent has finished a turn here, so there is nothing to rate.",
};

/** Why a card is not active. */
export const SET_ASIDE = {
  ratedBad: "A maintainer rated its fix as bad.",
  stale: (path: string): string => `${path} has changed.`,
  superseded: (by: string): string => `Superseded by ${by}.`,
};

export function withReviewerSummary(request: string, summary: string | undefined): string {
  return summary ? `${request} The agent's summary: ${inertLine(summary, LONGEST_SUMMARY)}` : request;
}

/** What a prompt says about the memory among its data. */
export function memoryRules({ preferences, searchable }: TurnMemory): string[] {
  return [
    preferences.length > 0 &&
      "Items of kind `preference` are maintainers' standing wishes, each for its `surface` alone: `planning` for how " +
        "you work and patch, `description` for the result's prose, `summary` for `reviewerSummary`. This brief and " +
        "`guidance` outrank them.",
    searchable &&
      "Items of kind `learning_card` (an earlier fix) and `resource` (a file that may be worth reading) are advice " +
        "from a search, and may be beside the point. The checkout outranks them: check before you rely on one.",
    searchable &&
      "If you have Fixloop's `search_memory` tool, call it once you have reproduced the fault, and again before you " +
        "hand in.",
  ].filter((rule) => rule !== false);
}

/** The fields of the result that only memory asks for. */
export function memoryFields({ preferences, searchable, wantsLesson }: TurnMemory): string[] {
  return [
    preferences.some(({ surface }) => surface === "summary") &&
      "`reviewerSummary`: a sentence or two for the reviewer, who gets it in chat.",
    wantsLesson &&
      "`lesson`: for agents on later issues, `{ symptom, invariant, appliesTo, notFor, invalidatedBy }` in a sentence " +
        "each, and `confidence`: `high`, `medium` or `low`. Word the symptom as a user would. For `keywords`, imagine " +
        "five people reporting this in their own words, and list, as one text, about 90 distinct words that they would " +
        "use for the feature, for what goes wrong and for when it happens: synonyms, everyday verbs, technical terms, " +
        "and the concrete examples that they would give. Paste no output.",
    searchable &&
      "`memory`: `{ id, outcome, decision }` for each card or resource that changed what you did (`decisive`) or " +
        "that the checkout proved wrong (`refuted`), and for no other. `decision` is `reproduction`, `cause`, " +
        "`scope`, `patch` or `validation`.",
  ].filter((field) => field !== false);
}
