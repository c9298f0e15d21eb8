import { loadGoalState } from "../kernel/goal-state.ts";
import { findGoal, findGoalById, usageOf } from "../kernel/goals.ts";
import { patchOf } from "../kernel/proposals.ts";
import { findRepositoryByName } from "../kernel/repositories.ts";
import { covers, type Token } from "../kernel/tokens.ts";
import type { Database } from "../kernel/transaction.ts";
import type { Intent } from "../platform/documents.ts";
import { needsGrant } from "../policy/goal/authority.ts";
import { nextStep } from "../policy/goal/next-step.ts";
import { adviseRun } from "../policy/goal/run-advice.ts";
import type { Dependency, Goal, GoalState } from "../policy/goal/state.ts";
import type { Step } from "../policy/goal/step.ts";
import { draftsOf } from "../policy/outcome/drafts.ts";
import { outcomeOf } from "../policy/outcome/outcome.ts";
import { describeWrite } from "../policy/wording/writes.ts";
import type { Draft, GoalStatus } from "../protocol/outcome.ts";
import type { GoalReference, RunAdvice } from "../protocol/status.ts";
import type { App } from "./app.ts";

/** Whether a reader may know of a repository. */
export type Sees = (repositoryId: number) => boolean;

/** A goal as one reader may see it, and the snapshot that it was read from. */
export interface GoalView {
  state: GoalState;
  step: Step;
  db: Database;
}

export const SEES_ALL: Sees = () => true;

/** Without a token, as the operator sees it. */
export function goalStatus(app: App, reference: GoalReference, token?: Token): Promise<GoalStatus | undefined> {
  return viewGoal(app, reference, token ? seenBy(token) : SEES_ALL, (view) => statusOf(app, view));
}

export function goalOutcome(app: App, goalId: string, sees = SEES_ALL): Promise<GoalStatus> {
  return viewGoalById(app, goalId, sees, (view) => statusOf(app, view));
}

export function runAdvice(app: App, reference: GoalReference, token: Token): Promise<RunAdvice | undefined> {
  return viewGoal(app, reference, seenBy(token), async ({ state, step }) => adviseRun(state, step, token.kinds));
}

export function viewGoal<Result>(
  app: App,
  { repository: name, issue }: GoalReference,
  sees: Sees,
  show: (view: GoalView) => Promise<Result>,
): Promise<Result | undefined> {
  return inSnapshot(app, async (db) => {
    const repository = await findRepositoryByName(db, name);
    if (!repository || !sees(repository.id)) return undefined;
    const goal = await findGoal(db, { repositoryId: repository.id, number: issue });
    return goal && show(await loadView(app, db, goal, sees));
  });
}

/** The caller has seen to it that the reader may see the goal itself. */
export function viewGoalById<Result>(
  app: App,
  goalId: string,
  sees: Sees,
  show: (view: GoalView) => Promise<Result>,
): Promise<Result> {
  return inSnapshot(app, async (db) => show(await loadView(app, db, await findGoalById(db, goalId), sees)));
}

export async function statusOf({ github }: App, { state, step, db }: GoalView): Promise<GoalStatus> {
  const { goal, repository } = state;
  const heldBack = repository.config.dry_run ? [...step.writes.map(({ intent }) => intent), ...unwritten(state)] : [];
  const home = `${github.webUrl}/${repository.full_name}`;
  return {
    ...outcomeOf(state, step),
    ...(await usageOf(db, goal.id)),
    changedAt: goal.changed_at.toISOString(),
    links: {
      issue: `${home}/issues/${goal.number}`,
      pullRequest: goal.pull_request === null ? null : `${home}/pull/${goal.pull_request}`,
    },
    drafts: step.questions.length + heldBack.length > 0 ? await loadDrafts(db, state) : [],
    wouldWrite: heldBack.map(describeWrite),
  };
}

function seenBy(token: Token): Sees {
  return (id) => covers(token, id);
}

/** Or a change between two reads could show a step that the goal never had. */
function inSnapshot<Result>({ db }: App, read: (db: Database) => Promise<Result>): Promise<Result> {
  return db.transaction().setIsolationLevel("repeatable read").execute(read);
}

async function loadView(app: App, db: Database, goal: Goal, sees: Sees): Promise<GoalView> {
  const veiled = (dependency: Dependency): Dependency =>
    sees(dependency.repository.id) ? dependency : { ...dependency, hidden: true };
  const now = app.clock();
  const whole = await loadGoalState({ ...app, db, now }, goal);
  const state = { ...whole, dependencies: whole.dependencies.map(veiled) };
  return { state, step: nextStep(state, now), db };
}

function unwritten({ effects }: GoalState): Intent[] {
  return effects.filter(({ state, intent }) => state === "withheld" && !needsGrant(intent)).map(({ intent }) => intent);
}

async function loadDrafts(db: Database, state: GoalState): Promise<Draft[]> {
  const patch = state.proposal && (await patchOf(db, state.proposal.id));
  return draftsOf(state, patch ? new TextDecoder().decode(patch) : undefined);
}
