const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Scripts that put no space between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]{2,}/gu;
/** Anything longer is a hash or a blob. */
const LONGEST_WORD = 60;

/**
 * Text as the words to search by. Postgres would keep `src/money.ts` and `toCents` whole, and take `<b>` for a tag, so
 * it is given plain words: an identifier both whole and in its parts, and unspaced script in overlapping pairs.
 */
export function searchWords(text: string): string {
  const words = text.normalize("NFKC").replace(UNSPACED, inPairs).match(WORD) ?? [];
  return words
    .filter((word) => word.length <= LONGEST_WORD)
    .flatMap((word) => [...new Set([word, ...word.split(HUMP)])])
    .join(" ")
    .toLowerCase();
}

function inPairs(run: string): string {
  const characters = [...run];
  const pairs = characters.slice(1).map((second, index) => characters[index] + second);
  return ` ${pairs.join(" ")} `;
}
