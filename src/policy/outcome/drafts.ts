import type { Draft } from "../../protocol/outcome.ts";
import type { AgentResult } from "../../protocol/result.ts";
import type { GoalState } from "../goal/state.ts";
import { paragraphs } from "../wording/list.ts";

/** Each thing that would be published, apart from the others, so that none can pose as part of another. */
export function draftsOf({ proposal, defects }: GoalState, patch: string | undefined): Draft[] {
  const result = proposal?.result;
  const own = { description: patch && result && accountIn(result), patch, comment: !patch && result?.comment };
  return [
    ...(["description", "patch", "comment"] as const).flatMap((kind) => (own[kind] ? { kind, text: own[kind] } : [])),
    ...defects.flatMap(({ report }): Draft[] =>
      report ? [{ kind: "issue", text: paragraphs(report.title, report.reproduction) }] : [],
    ),
  ];
}

function accountIn({ summary, why, approach, howToSee, risks, notCovered }: AgentResult): string {
  const parts = { Why: why, Approach: approach, "How to see it": howToSee, Risks: risks, "Not covered": notCovered };
  return [summary, ...Object.entries(parts).flatMap(([label, text]) => (text ? `${label}: ${text}` : []))].join("\n");
}
