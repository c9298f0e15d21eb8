import { historyOf } from "../../kernel/views/history.ts";
import { patchesOf } from "../../policy/outcome/outcome.ts";
import { grantRecord, writeRecord } from "../../policy/outcome/records.ts";
import { timelineOf, veiled } from "../../policy/outcome/timeline.ts";
import type { GoalStory } from "../../protocol/story.ts";
import type { App } from "../app.ts";
import { type GoalView, statusOf } from "../status.ts";
import type { Reader } from "./reader.ts";

export async function storyOf(app: App, view: GoalView, reader: Reader): Promise<GoalStory> {
  const { state, db } = view;
  const [status, history] = await Promise.all([statusOf(app, view), historyOf(db, state.goal)]);
  return {
    ...status,
    account: patchesOf(state).flatMap(({ result }) =>
      result ? { summary: result.summary, why: result.why, approach: result.approach, howToSee: result.howToSee } : [],
    ),
    timeline: veiled(timelineOf(history), reader.seesName),
    grants: history.grants.map((grant) => grantRecord(grant, state.goal, app.clock())),
    writes: state.effects
      .toSorted((a, b) => a.position - b.position)
      .map((effect) => writeRecord(effect, history.grants)),
  };
}
