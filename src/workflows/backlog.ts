import { writersAmong } from "../github/access.ts";
import type { LabelledIssue } from "../github/backlog.ts";
import { readLabelledIssues } from "../github/backlog.ts";
import { issuesWithGoals, lockEndings, workInProgress } from "../kernel/backlog.ts";
import { createGoal, findGoal, findGoalById, updateGoal } from "../kernel/goals.ts";
import { grant } from "../kernel/grants.ts";
import { isPaused } from "../kernel/pauses.ts";
import { repositoryById } from "../kernel/repositories.ts";
import { subjectKey } from "../kernel/subjects.ts";
import { requestAgentTurn } from "../kernel/tasks.ts";
import type { Tx } from "../kernel/transaction.ts";
import { lockName, transact } from "../kernel/transaction.ts";
import { hasRoom, inOrderOfPromise, sequelOf } from "../policy/backlog.ts";
import { actionsGrantedByCommand } from "../policy/goal/authority.ts";
import { obstacles } from "../policy/goal/should-run.ts";
import type { Repository } from "../policy/goal/state.ts";
import { advance, endGoal } from "./advance.ts";
import type { App } from "./app.ts";
import { repositoryOf } from "./delivery.ts";
import { dueEntries, handleEntries } from "./inbox.ts";
import { observe } from "./observe.ts";
import { refreshRepository } from "./observe-repository.ts";

/** Starts as many labelled issues as there is room for, and records what came of each ending. */
export async function feedBacklog(app: App, key: string): Promise<void> {
  const entries = await dueEntries(app, "backlog", key);
  await handleEntries(app, entries, async () => {
    const repositoryId = Number(key);
    const hinted = entries.map(({ facts }) => repositoryOf(facts)).findLast(Boolean);
    if (hinted) await app.github.budget.admitBackground(hinted.installation_id);
    const repository = hinted ? await refreshRepository(app, hinted) : await repositoryById(app.db, repositoryId);
    const started = await startIssues(app, repository);
    await transact(app, async (tx) => {
      for (const { id, ...leftovers } of await lockEndings(tx, repositoryId)) {
        const sequel = sequelOf(leftovers, started[0]);
        if (sequel.issue && started.length > 1) started.shift();
        await updateGoal(tx, id, { sequel });
      }
    });
  });
}

async function startIssues(app: App, repository: Repository): Promise<number[]> {
  const { id, config } = repository;
  const isRoom = async (): Promise<boolean> => hasRoom(await workInProgress(app.db, id), config);
  const { label } = config.backlog;
  if (!label || obstacles({ repository }).length > 0 || (await isPaused(app.db, id)) || !(await isRoom())) return [];

  await app.github.budget.admitBackground(repository.installation_id);
  const [labelled, known] = await Promise.all([
    readLabelledIssues(app.github, repository, label),
    issuesWithGoals(app.db, id),
  ]);
  const fresh = labelled.filter(({ number }) => !known.has(number));
  const writers = await writersAmong(
    app.github,
    repository,
    fresh.map(({ labelledBy }) => labelledBy),
  );
  const started: number[] = [];
  for (const issue of inOrderOfPromise(fresh)) {
    if (!issue.labelledBy || !writers.has(issue.labelledBy)) continue;
    if (!(await isRoom())) break;
    const observed = await observe(app, repository, issue.number);
    if (observed.repository.config.backlog.label !== label) break;
    const by = issue.labelledBy;
    if (observed.facts?.state === "open" && (await transact(app, (tx) => start(tx, observed.repository, issue, by))))
      started.push(issue.number);
  }
  return started;
}

/** The label stands for its writer's `/fixloop fix`, given when it was put there. */
async function start(tx: Tx, { id, config }: Repository, issue: LabelledIssue, by: string): Promise<boolean> {
  const subject = { repositoryId: id, number: issue.number };
  await lockName(tx, `backlog:${id}`);
  await lockName(tx, subjectKey(subject));
  if ((await findGoal(tx.db, subject)) || !hasRoom(await workInProgress(tx.db, id), config)) return false;
  const created = await createGoal(tx, subject, by);
  const goal = await updateGoal(tx, created.id, {
    source: "backlog",
    rulings: { confirmed: { at: issue.labelledAt } },
  });
  await grant(tx, goal.id, actionsGrantedByCommand(config), by);
  await requestAgentTurn(tx, goal, {});
  if (issue.assigned) await endGoal(tx, goal, { outcome: "triaged", reason: "Somebody is assigned to this issue." });
  await advance(tx, goal.id);
  return !(await findGoalById(tx.db, goal.id)).ending;
}
