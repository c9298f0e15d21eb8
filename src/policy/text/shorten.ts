/** Cuts from the middle, and says so: a report opens with its point, and a log ends with it. */
export function shorten(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const half = Math.floor(longest / 2);
  const cut = `${text.slice(0, half)} [… ${text.length - 2 * half} characters left out …] ${text.slice(-half)}`;
  // A cut may split a surrogate pair, and Postgres cannot store half of one.
  return Buffer.from(cut).toString();
}

/** Cuts from the end, for a line that has only so much room. */
export function clipped(text: string, longest: number): string {
  const characters = [...text];
  return characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : text;
}
