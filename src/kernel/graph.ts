import { type RawBuilder, sql } from "kysely";
import type { GoalLinks } from "../policy/graph/assemble.ts";
import type { SubjectNode } from "../protocol/graph.ts";
import { inScope, type RepositoryIds } from "./scope.ts";
import type { Database } from "./transaction.ts";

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
        where goal_id = goal.id and ${inScope(scope.visible, "awaited.repository_id")}) as dependencies,
      (select coalesce(jsonb_agg(${subjectNode(home, "defects.issue")} order by issue), '[]')
        from defects where goal_id = goal.id and issue is not null) as defects,
      (select coalesce(jsonb_agg(jsonb_build_object(
          'id', ${sql.raw(home)} || ':gap:' || name, 'kind', 'gap', 'repository', full_name,
          'name', name, 'detail', detail, 'state', state) order by name), '[]')
        from capability_gaps join repositories on repositories.id = repository_id where goal_id = goal.id) as gaps
    from ${foremostGoals(scope, limit)} goal
    order by ended_at desc, created_at desc, id
  `.execute(db);
  return rows;
}

/** Each with a text that changes whenever its outcome may have, for a reader who sees just these repositories. */
export async function goalVersions(
  db: Database,
  visible: number[],
  limit: number,
): Promise<{ id: string; version: string }[]> {
  const { rows } = await sql<{ id: string; version: string }>`
    select id, md5(concat_ws(' ', extract(epoch from changed_at), outcome_digest,
      (select full_name from repositories where id = goal.repository_id),
      (select array_agg(repository_id order by repository_id) from conditions
        where goal_id = goal.id and ${inScope(visible)}))) as version
    from ${foremostGoals({ repositoryIds: "all", visible }, limit)} goal
  `.execute(db);
  return rows;
}

function foremostGoals({ repositoryIds, visible }: GraphScope, limit: number): RawBuilder<unknown> {
  return sql`(
    select * from goals where ${inScope(repositoryIds)} and ${inScope(visible)}
    order by ended_at desc, created_at desc, id limit ${limit})`;
}

/** Takes two SQL expressions, and is null where the number is. `unread` is its kind until GitHub has been read. */
function subjectNode(repositoryId: string, number: string, unread = "issue"): RawBuilder<SubjectNode | null> {
  const [id, n] = [sql.raw(repositoryId), sql.raw(number)];
  return sql`(
    select jsonb_build_object(
      'id', ${id} || ':' || ${n}, 'kind', coalesce(facts ->> 'kind', ${sql.lit(unread)}),
      'repository', full_name, 'number', ${n}, 'state', facts ->> 'state',
      'stage', latest.stage, 'title', latest.title)
    from repositories left join subjects on subjects.repository_id = ${id} and subjects.number = ${n}
    left join lateral (
      select stage, title from goals where repository_id = ${id} and number = ${n} order by created_at desc limit 1
    ) latest on true
    where repositories.id = ${id} and ${n} is not null)`;
}
