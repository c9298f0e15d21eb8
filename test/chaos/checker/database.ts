import type { Rows } from "./evidence.ts";

export type Query = (sql: string) => Promise<any[]>;

const milliseconds = (column: string) => `(extract(epoch from ${column}) * 1000)::float8`;

export async function readDatabase(query: Query): Promise<Rows> {
  await query("begin isolation level repeatable read read only");
  const rows = {
    goals: await query(`
      select goals.id, full_name as repository, number::int as issue, stage, ended_at is not null as ended,
        turns_spent::int as spent
      from goals join repositories on repositories.id = repository_id`),
    turns: await query(`
      select goal_id as goal, task_id as task, kind, state, budget_day is not null as charged,
        coalesce(endings, 0) as endings, ${milliseconds("claimed_at")} as "from", ${milliseconds("ended_at")} as "to"
      from turns left join (
        select data->>'turn' as turn, count(*)::int as endings from events where kind = 'turn_ended' group by 1
      ) ends on turn = id::text
      order by claimed_at`),
    budgets: await query(`
      select full_name as repository, coalesce(sum(turns), 0)::int as turns
      from repositories left join daily_budgets on repositories.id = repository_id group by 1`),
    gates: await query("select goal_id as goal, kind, subject, state from gates"),
    effects: await query(`
      select key, goal_id as goal, intent->>'kind' as kind, state, (
        select coalesce(jsonb_agg(jsonb_build_object('action', action, 'by', granted_by)), '[]') from grants
        where grants.goal_id = effects.goal_id and to_jsonb(effects.grant_ids) @> to_jsonb(grants.id)
      ) as grants
      from effects`),
    commands: await query("select id, kind from events where kind in ('command', 'command_refused')"),
    unhandledCommands: (await query("select id from inbox where queue = 'commands' and due_at is not null")).map(
      ({ id }) => id,
    ),
    parked: await query("select kind, key, error from failures where parked_at is not null"),
  };
  await query("commit");
  return rows;
}

export function isBusy({ unhandledCommands, effects }: Rows): boolean {
  return unhandledCommands.length > 0 || effects.some(({ state }) => state === "pending");
}
