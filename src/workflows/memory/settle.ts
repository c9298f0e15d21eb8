import { addDraft } from "../../kernel/cards.ts";
import { recordGoalEvent } from "../../kernel/events.ts";
import { judgeHit } from "../../kernel/memory-hits.ts";
import { preferencesOf } from "../../kernel/preferences.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { isAdopted } from "../../policy/goal/authority.ts";
import type { Goal, Repository } from "../../policy/goal/state.ts";
import { lessonIn } from "../../policy/memory/lesson.ts";
import type { Lesson } from "../../protocol/memory.ts";
import type { AgentResult } from "../../protocol/result.ts";
import type { App } from "../app.ts";

/** The part of a result that is for memory, sorted from the rest. */
export interface Learned {
  /** What may be stored with the proposal. */
  result: AgentResult;
  draft?: { lesson: Partial<Lesson> | null };
  uses: NonNullable<AgentResult["memory"]>;
  /** For the turn's receipt. */
  remarks: string[];
}

/** `paths` are those of a patch that goes on to its proof. */
export async function sortOutLearning(
  app: App,
  repository: Repository,
  goal: Goal,
  whole: AgentResult,
  paths: string[] | undefined,
): Promise<Learned> {
  const { lesson: _, memory: uses = [], reviewerSummary, ...rest } = whole;
  // An agent's words go to chat only where a maintainer has asked for them.
  const isAskedFor = reviewerSummary && (await preferencesOf(app.db, repository.id, ["summary"])).length > 0;
  const result = isAskedFor ? { ...rest, reviewerSummary } : rest;
  if (!paths || !repository.config.memory.write_back || isAdopted(goal)) return { result, uses, remarks: [] };

  const { lesson, flaw } = lessonIn(whole, app.secrets);
  const remarks = flaw ? [`The result holds ${flaw}, so none of it goes into a learning card.`] : [];
  return { result, uses, remarks, draft: { lesson } };
}

/** Once the turn's proposal, if it has one, is stored. */
export async function recordLearning(tx: Tx, goal: Goal, turnId: string, { draft, uses }: Learned): Promise<void> {
  if (draft) await addDraft(tx, { proposal_id: turnId, goal_id: goal.id, ...draft });
  const hits: Learned["uses"] = [];
  for (const use of uses) if (use.decision && (await judgeHit(tx, turnId, use.id, use.outcome))) hits.push(use);
  if (hits.length === 0) return;
  const decisive = hits.filter(({ outcome }) => outcome === "decisive").length;
  await recordGoalEvent(tx, goal, "memory_used", { turn: turnId, decisive, refuted: hits.length - decisive, hits });
}
