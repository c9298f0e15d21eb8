import type { Goal } from "../../policy/goal/state.ts";
import type { History } from "../../policy/outcome/timeline.ts";
import type { Database } from "../transaction.ts";

const MOST_EVENTS = 500;

/** Commands are recorded against the issue or pull request, which an earlier goal may have had too. */
export async function historyOf(db: Database, goal: Goal): Promise<History> {
  const [events, turns, gates, grants] = await Promise.all([
    db
      .selectFrom("events")
      .selectAll()
      .where("repository_id", "=", goal.repository_id)
      .where("number", "in", [goal.number, goal.pull_request ?? goal.number])
      .where((eb) => eb("goal_id", "=", goal.id).or(eb("goal_id", "is", null).and("at", ">=", goal.created_at)))
      .orderBy("position", "desc")
      .limit(MOST_EVENTS)
      .execute(),
    db.selectFrom("turns").selectAll().where("goal_id", "=", goal.id).where("state", "!=", "void").execute(),
    db.selectFrom("gates").selectAll().where("goal_id", "=", goal.id).execute(),
    db
      .selectFrom("grants")
      .selectAll()
      .where("goal_id", "=", goal.id)
      .orderBy("granted_at")
      .orderBy("action")
      .execute(),
  ]);
  return { events: events.reverse(), turns, gates, grants };
}
