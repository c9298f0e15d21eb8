import { type NearMiss, nearMiss } from "./hints.ts";
import { MAX_GUIDANCE, MAX_PREFERENCE } from "./table.ts";

export type Rating = "good" | "bad";

export type Teaching =
  | { name: "remember"; guidance: string }
  | { name: "forget"; id: string }
  | { name: "rate"; rating: Rating; guidance: string };

const MEMORY_ID = /\b(?:p-[\da-f]{8}|c-[\da-f]{12})\b/gi;
const RATING = /^[*_`"']*(good|bad)[*_`"']*(?![\p{L}\d|/]|-\p{L})[\s:,.;!–—-]*(.*)$/isu;

/** `words` follow the command's name. */
export function parseTeaching(name: Teaching["name"], words: string): Teaching | NearMiss {
  switch (name) {
    case "remember":
      if (words.length > MAX_PREFERENCE) return nearMiss({ kind: "long_preference" });
      return words ? { name, guidance: words } : nearMiss({ kind: "no_preference" });
    case "forget": {
      const [id, ...more] = words.match(MEMORY_ID) ?? [];
      // In "forget everything but ID" the id is not what is to go.
      const leads = id && !/[\p{L}\d]/u.test(words.slice(0, words.indexOf(id)));
      return leads && more.length === 0 ? { name, id: id.toLowerCase() } : nearMiss({ kind: "memory_id" });
    }
    case "rate": {
      const [, rating, guidance = ""] = RATING.exec(words) ?? [];
      if (!rating) return nearMiss({ kind: "rating" });
      if (guidance.length > MAX_GUIDANCE) return nearMiss({ kind: "long_guidance" });
      return { name, rating: rating.toLowerCase() === "good" ? "good" : "bad", guidance };
    }
  }
}
