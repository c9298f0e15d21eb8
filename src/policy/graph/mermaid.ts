import type { Graph, GraphNode } from "../../protocol/graph.ts";
import { edgeLabel, nodeKind, nodeName, nodeStatus } from "./labels.ts";

const SHAPES = { issue: ["[", "]"], pull_request: ["([", "])"], gap: ["{{", "}}"] };

/** In characters of Mermaid's source, of which it reads 50,000 by default. */
const LONGEST_TEXT = 110;
const SHORTEST_TITLE = 30;

/** All but letters, digits and a few harmless signs. Mermaid takes any line with "direction TB" in it for a statement. */
const SPECIAL = /[^\p{L}\p{N} /-]|(?<=direction) /gu;

/** Entities do not disarm `$$formulas$$`, `\n`, `fa:fa-icons` or Mermaid's own entity marks. A zero-width space does. */
const READ_AFTER_DECODING = /\$(?=\$)|\\(?=n)|:(?=fa-)|[\uFB02¶]/g;

export function toMermaid({ nodes, edges, cut }: Graph): string {
  const ids = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  return [
    "flowchart LR",
    ...nodes.map((node) => `  ${ids.get(node.id)}${SHAPES[node.kind].join(`"${label(node)}"`)}`),
    ...edges.map(
      (edge) => `  ${ids.get(edge.from)} ${edge.pending ? "-.->" : "-->"}|${edgeLabel(edge)}| ${ids.get(edge.to)}`,
    ),
    ...(nodes.length === 0 ? ['  note["No goals yet"]'] : []),
    ...(cut ? [`  note["Cut at ${nodes.length} nodes, with open goals first and then the newest"]`] : []),
  ].join("\n");
}

/** Our words come first: at the start of a line, some versions would read a name's "- " as a list. */
function label(node: GraphNode): string {
  const name = escapedWithin([...nodeName(node)], LONGEST_TEXT);
  const room = LONGEST_TEXT - name.length;
  const title =
    node.kind !== "gap" && node.title && room >= SHORTEST_TITLE ? `: ${escapedWithin([...node.title], room)}` : "";
  return `${nodeKind(node)} ${name}${title}<br>${nodeStatus(node)}`;
}

/** Drops characters from the middle until it fits, since a name ends with its number. */
function escapedWithin(characters: string[], longest: number): string {
  let source = escaped(characters.join(""));
  for (let half = Math.floor(characters.length / 2) - 1; source.length > longest; half--) {
    source = escaped([...characters.slice(0, half), "…", ...characters.slice(-half)].join(""));
  }
  return source;
}

function escaped(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(READ_AFTER_DECODING, "$&\u200B")
    .replace(SPECIAL, (character) => `#${character.codePointAt(0)};`);
}
