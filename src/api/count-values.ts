/** At least as many as the values that parsing `json` would build. It builds none. */
export function countValues(json: string): number {
  let values = 1;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') inString = !inString;
    else if (inString) at += Number(character === "\\");
    else if (character === "," || character === "[" || character === "{") values++;
  }
  return values;
}
