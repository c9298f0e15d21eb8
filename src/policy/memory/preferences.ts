import { isDeepStrictEqual } from "node:util";
import { digest } from "../../platform/digest.ts";
import type { Row } from "../../platform/schema.ts";
import type { Surface } from "../../protocol/memory.ts";
import type { TurnKind } from "../../protocol/turn.ts";
import type { Window } from "../chat/window.ts";
import { WindowSection } from "../chat/window-section.ts";
import { withoutInvisible } from "../text/invisible.ts";

export type PreferenceRow = Row<"preferences">;
export type Stated = Pick<PreferenceRow, "id" | "surface" | "text" | "hours">;

export const MAX_PREFERENCES = 50;

const SURFACE_NAMES: [Surface, RegExp][] = [
  ["planning", /^(?:patch[ _-])?planning$/],
  ["description", /^(?:pr[ _-])?description$/],
  ["summary", /^(?:reviewer[ _-])?summary$/],
  ["hours", /^(?:notification[ _-])?hours$/],
];

const HOURS = /^(?:(?<days>[a-z][a-z, –-]*?),? )?(?<from>[\d:]+) ?[-–] ?(?<to>[\d:]+),? (?<time_zone>\S+?)\.?$/i;

/** What follows `remember`. The same words always get the same id. */
export function readPreference(written: string): Stated | "empty" | "inexact_hours" {
  const words = withoutInvisible(written).replace(/\s+/g, " ").trim();
  const [, label = "", rest = ""] = /^([a-z _-]+?) ?: ?(.*)$/i.exec(words) ?? [];
  const named = SURFACE_NAMES.find(([, name]) => name.test(label.toLowerCase()))?.[0];
  const [surface, text] = named ? [named, rest] : (["planning", words] as const);
  if (!text) return "empty";
  const hours = surface === "hours" ? WindowSection.safeParse({ ...HOURS.exec(text)?.groups }).data : null;
  if (hours === undefined) return "inexact_hours";
  return { id: `p-${digest([surface, text.toLowerCase()]).slice(0, 8)}`, surface, text, hours };
}

/** Only the turn that opens a pull request writes its description and its summary. */
export function surfacesOf(kind: TurnKind): Surface[] {
  if (kind === "fix") return ["planning", "description", "summary"];
  return kind === "verify" ? [] : ["planning"];
}

/** The one window that the maintainers have asked for. Nothing if they have asked for none, or disagree. */
export function agreedHours(preferences: Pick<Stated, "hours">[]): Window | undefined {
  const [first, ...others] = preferences.flatMap(({ hours }) => (hours ? normalized(hours) : []));
  return others.every((other) => isDeepStrictEqual(other, first)) ? first : undefined;
}

function normalized({ timeZone, days, from, to }: Window): Window {
  const zone = new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
  return { timeZone: zone, days: [...new Set(days)].sort(), from, to };
}
