import { sql } from "kysely";
import type { Goal } from "../../policy/goal/state.ts";
import type { Reverts } from "../../policy/metrics/signs.ts";
import { hasEvent, recordEvent } from "../events.ts";
import type { Subject } from "../subjects.ts";
import { type Database, type Store, transact } from "../transaction.ts";
import type { MetricEvent } from "./sources.ts";

type GoalRef = Pick<Goal, "id" | "repository_id" | "number">;

/** Records a fact once under its goal and `name`. Seeing it again costs a read, and no write. */
export async function noteOnce(store: Store, goal: GoalRef, kind: MetricEvent, name: string = kind): Promise<void> {
  const id = `${name}:${goal.id}`;
  if (await hasEvent(store.db, id)) return;
  const subject = { repositoryId: goal.repository_id, number: goal.number };
  await transact(store, (tx) => recordEvent(tx, { id, kind, subject, goalId: goal.id, data: {} }));
}

/** The people whom we chose and have asked, in lower case. Who answers for a team cannot be told. */
export async function reviewersAsked(db: Database, goalId: string): Promise<string[]> {
  const rows = await db
    .selectFrom("effects")
    .select(sql<string>`lower(intent ->> 'login')`.as("login"))
    .where("goal_id", "=", goalId)
    .where("key", "like", "ask:%")
    .where(sql`intent ->> 'kind'`, "=", "review_request")
    .where("state", "=", "done")
    .execute();
  return rows.map(({ login }) => login).filter((login) => !login.includes("/"));
}

/** Our merges that are named by number, by their merge commit, or by a commit that we pushed. Ids may be shortened. */
export async function revertedGoals(db: Database, repositoryId: number, reverts: Reverts): Promise<GoalRef[]> {
  const prefixes = reverts.commits.map((id) => `${id}%`);
  const { rows } = await sql<GoalRef>`
    select goals.id, goals.repository_id, goals.number
    from events join goals on goals.id = goal_id
    where kind = 'pr_merged' and events.repository_id = ${repositoryId} and pull_request <> goals.number and (
      pull_request = any(${reverts.pullRequests}) or data ->> 'commit' like any(${prefixes})
      or exists (select from proposals where goal_id = goals.id and state = 'published' and commit_id like any(${prefixes}))
    )
  `.execute(db);
  return rows;
}

/** Our comments that GitHub announced while an earlier one of the same write still stood. */
export async function repeatedComments(db: Database): Promise<(Subject & { id: number })[]> {
  const { rows } = await sql<Subject & { id: number }>`
    with comments as (
      select (facts -> 'repository' ->> 'id')::bigint as "repositoryId", (facts ->> 'number')::int as number,
        facts -> 'ownComment' ->> 'write' as write, (facts -> 'ownComment' ->> 'id')::bigint as id,
        min(received_at) filter (where facts ->> 'action' = 'created') as created,
        min(received_at) filter (where facts ->> 'action' = 'deleted') as deleted
      from inbox where facts -> 'ownComment' is not null and subject <> ''
      group by 1, 2, 3, 4
    )
    select distinct "repositoryId", number, second.id
    from comments second join comments first using ("repositoryId", number, write)
    where first.id < second.id and second.created < coalesce(first.deleted, 'infinity')
  `.execute(db);
  return rows;
}
