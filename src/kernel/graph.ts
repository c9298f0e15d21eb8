import { type RawBuilder, sql } from "kysely";
import type { GoalLinks } from "../policy/graph/assemble.ts";
import type { SubjectNode } from "../protocol/graph.ts";
import type { Database } from "./transaction.ts";

export type RepositoryIds = number[] | "all";

/** Which repositories' goals are asked for, and which repositories the viewer may know of at all. */
export interface GraphScope {
  repositoryIds: RepositoryIds;
  visible: RepositoryIds;
}

/** Open goals first, then those that ended last. One statement, and so one snapshot. */
export async function goalsWithLinks(db: Database, scope: GraphScope, limit: number): Promise<GoalLinks[]> {
  const home = "goal.repository_id";
  const { rows } = await sql<GoalLinks>`
    select
      ${subjectNode(home, "goal.number")} as node,
      ${subjectNode(home, "nullif(goal.pull_request, goal.number)", "pull_request")} as "pullRequest",
      ${subjectNode(home, "(goal.sequel ->> 'issue')::integer")} as sequel,
      (select coalesce(jsonb_agg(jsonb_build_object(
          'node', ${subjectNode("awaited.repository_id", "awaited.number")},
          'pending', awaited.state not in ('met', 'waived')) order by awaited.repository_id, awaited.number), '[]')
        from conditions awaited
        where goal_id = goal.id and ${among("awaited.repository_id", scope.visible)}) as dependencies,
      (select coalesce(jsonb_agg(${subjectNode(home, "defects.issue")} order by issue), '[]')
        from defects where goal_id = goal.id and issue is not null) as defects,
      (select coalesce(jsonb_agg(jsonb_build_object(
          'id', ${sql.raw(home)} || ':gap:' || name, 'kind', 'gap', 'repository', full_name,
          'name', name, 'detail', detail, 'state', state) order by name), '[]')
        from capability_gaps join repositories on repositories.id = repository_id where goal_id = goal.id) as gaps
    from (
      select id, repository_id, number, pull_request, sequel, ended_at, created_at from goals
      where ${among("repository_id", scope.repositoryIds)} and ${among("repository_id", scope.visible)}
      order by ended_at desc, created_at desc, id limit ${limit}
    ) goal
    order by ended_at desc, created_at desc, id
  `.execute(db);
  return rows;
}

function among(column: string, ids: RepositoryIds): RawBuilder<boolean> {
  if (ids === "all") return sql`true`;
  return ids.length === 0 ? sql`false` : sql`${sql.ref(column)} in (${sql.join(ids.map(sql.lit))})`;
}

/** Takes two SQL expressions, and is null where the number is. `unread` is its kind until GitHub has been read. */
function subjectNode(repositoryId: string, number: string, unread = "issue"): RawBuilder<SubjectNode | null> {
  const [id, n] = [sql.raw(repositoryId), sql.raw(number)];
  return sql`(
    select jsonb_build_object(
      'id', ${id} || ':' || ${n}, 'kind', coalesce(facts ->> 'kind', ${sql.lit(unread)}),
      'repository', full_name, 'number', ${n}, 'state', facts ->> 'state',
      'stage', (select stage from goals where repository_id = ${id} and number = ${n} order by created_at desc limit 1))
    from repositories left join subjects on subjects.repository_id = ${id} and subjects.number = ${n}
    where repositories.id = ${id} and ${n} is not null)`;
}
