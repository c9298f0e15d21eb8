import { type RawBuilder, sql } from "kysely";
import type { IssueFacts } from "../platform/documents.ts";
import type { PullRequestFacts } from "../platform/pull-request-documents.ts";
import type { Row } from "../platform/schema.ts";
import { underCeiling } from "../policy/goal/authority.ts";
import { budgetDay } from "../policy/goal/budget.ts";
import type { Goal, GoalState } from "../policy/goal/state.ts";
import type { CheckHint } from "../policy/lifecycle/check-hints.ts";
import { dependenciesOf } from "./conditions.ts";
import { defectsOf } from "./defects.ts";
import { jsonRows, withTimes } from "./json-rows.ts";
import { PAUSE } from "./pauses.ts";
import { liveProposalOf, publishedPatchesOf } from "./proposals.ts";
import { openTasksOf } from "./tasks.ts";
import type { Store } from "./transaction.ts";

type Reader = Pick<Store, "db" | "timers" | "ceiling"> & { now: Date };

/** In one query: every change to a goal reads all this, most of them while holding its lock. */
export async function loadGoalState({ db, now, timers, ceiling }: Reader, goal: Goal): Promise<GoalState> {
  const { id, number, pull_request } = goal;
  const pullRequestFacts = factsOf<PullRequestFacts>("pull_request", pull_request);
  const row = await db
    .selectFrom("repositories")
    .selectAll()
    .select([
      factsOf<IssueFacts>("issue", number).as("issue"),
      pullRequestFacts.as("pullRequest"),
      unreadCheckHints(pullRequestFacts).as("checkHints"),
      spendingOn(budgetDay(now)).as("today"),
      PAUSE.as("pause"),
      jsonRows(dependenciesOf(id)).as("dependencies"),
      jsonRows(defectsOf(id)).as("defects"),
      jsonRows(publishedPatchesOf(id)).as("published"),
      jsonRows(liveProposalOf(id)).as("proposals"),
      jsonRows(openTasksOf(id)).as("tasks"),
      jsonRows(sql<Row<"gates">>`(select * from gates where goal_id = ${id} and state in ('open', 'rejected'))`).as(
        "gates",
      ),
      jsonRows(sql<Row<"grants">>`(select * from grants where goal_id = ${id} and revoked_at is null)`).as("grants"),
      jsonRows(sql<Row<"effects">>`(select * from effects where goal_id = ${id})`).as("effects"),
    ])
    .where("id", "=", goal.repository_id)
    .executeTakeFirstOrThrow();
  const { issue, pullRequest, checkHints, today, pause, dependencies, defects, published, ...rest } = row;
  const { proposals, tasks, gates, grants, effects, ...repository } = rest;
  const allGates = withTimes(gates, "opened_at", "settled_at");
  return {
    goal,
    repository: underCeiling(repository, ceiling),
    ceiling,
    issue,
    pullRequest,
    checkHints,
    turnsToday: today?.turns ?? 0,
    costToday: today?.cost_usd ?? 0,
    pause,
    dependencies,
    defects,
    published,
    proposal: withTimes(proposals, "created_at")[0],
    tasks: withTimes(tasks, "not_before", "created_at"),
    openGates: allGates.filter(({ state }) => state === "open"),
    rejectedGates: allGates.filter(({ state }) => state === "rejected"),
    grants: withTimes(grants, "granted_at", "expires_at", "revoked_at"),
    effects: withTimes(effects, "slot_at", "due_at", "created_at"),
    timers: timers.checks,
  };
}

// These are for a query on `repositories`.

function factsOf<Facts extends { kind: string }>(kind: Facts["kind"], number: number | null): RawBuilder<Facts | null> {
  return sql`(
    select facts from subjects where repository_id = repositories.id and number = ${number} and facts ->> 'kind' = ${kind}
  )`;
}

function unreadCheckHints(pullRequest: RawBuilder<PullRequestFacts | null>): RawBuilder<CheckHint[]> {
  return sql`(
    select coalesce(json_agg(facts -> 'check' order by received_at), '[]') from inbox
    where queue = 'lifecycle' and due_at is not null and facts -> 'check' is not null
      and subject = repositories.id || '@' || (${pullRequest} ->> 'head')
  )`;
}

function spendingOn(day: string): RawBuilder<{ turns: number; cost_usd: number } | null> {
  return sql`(select to_json(daily_budgets) from daily_budgets where repository_id = repositories.id and day = ${day})`;
}
