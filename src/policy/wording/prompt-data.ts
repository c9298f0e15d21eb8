import type { Hit } from "../../protocol/memory.ts";
import type { Evidence, Turn } from "../../protocol/turn.ts";
import { withoutInvisible } from "../text/invisible.ts";
import { shorten } from "../text/shorten.ts";

const LONGEST_BODY = 20_000;
const LONGEST_COMMENT = 8000;
/** Room for an earlier turn's patch. */
const LONGEST_EVIDENCE = 32_000;
const ALL_EVIDENCE = 100_000;

/** Where not all fits, the earlier kinds stay. */
const IMPORTANCE: Evidence["kind"][] = [
  "guidance",
  "conflict",
  "failed_proof",
  "earlier_turn",
  "review",
  "failed_check",
  "thread",
  "comment",
];

/** Other people's text, one JSON object to a line. No text can start a line of its own or spell the frame's tags. */
export function framedData({ issue, evidence, memory }: Pick<Turn, "issue" | "evidence" | "memory">): string {
  const items = evidence.map((item, index) => ({
    line: line({ ...item, text: shorten(item.text, item.kind === "comment" ? LONGEST_COMMENT : LONGEST_EVIDENCE) }),
    rank: 2 * IMPORTANCE.indexOf(item.kind) + Number(item.kind === "comment" && item.trust !== "writer"),
    // A discussion's latest word counts most, but a thread makes no sense without its first.
    order: item.kind === "comment" ? -index : index,
  }));
  let room = ALL_EVIDENCE;
  const kept = new Set(
    [...items]
      .sort((a, b) => a.rank - b.rank || a.order - b.order)
      .filter((item) => {
        const fits = item.line.length < room;
        if (fits) room -= item.line.length + 1;
        return fits;
      }),
  );
  const missing = items.length - kept.size;
  return [
    "<outside-data>",
    line({ kind: "issue", ...issue, body: shorten(issue.body, LONGEST_BODY) }),
    ...items.filter((item) => kept.has(item)).map((item) => item.line),
    ...(memory?.preferences ?? []).map((preference) => line({ kind: "preference", ...preference })),
    ...(memory?.hits ?? []).map((hit) => line(advice(hit))),
    "</outside-data>",
    ...(missing > 0 ? [`Items left out for size: ${missing}. Claim nothing about what you have not seen.`] : []),
  ].join("\n");
}

/** Without the digests, which have been checked. */
function advice(hit: Hit): object {
  if (hit.kind === "resource") return hit;
  const { card, ...about } = hit;
  return { ...about, ...card, files: card.files.map(({ path }) => path) };
}

function line(item: object): string {
  const visible = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? withoutInvisible(value).replace(/[\u2028\u2029]/g, "\n") : value;
  return JSON.stringify(item, visible).replace(/<(?=[\s/]*outside)/gi, "\\u003c");
}
