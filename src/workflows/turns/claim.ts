import { classify } from "../../github/errors.ts";
import { reserveTurn } from "../../kernel/budgets.ts";
import { loadGoalState } from "../../kernel/goal-state.ts";
import { lockGoal, updateGoal } from "../../kernel/goals.ts";
import { endTurn, findClaimedTurn, isHeld, lockRunningTurn, startTurn, type TurnRow } from "../../kernel/leases.ts";
import { findRepositoryByName } from "../../kernel/repositories.ts";
import { lockNextTask, updateTask } from "../../kernel/tasks.ts";
import { covers, isRevoked, type Token } from "../../kernel/tokens.ts";
import { type Tx, transact, wake } from "../../kernel/transaction.ts";
import { leaseTime } from "../../kernel/uptime.ts";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import { retryAt } from "../../policy/backoff.ts";
import { nextStep } from "../../policy/goal/next-step.ts";
import type { Task } from "../../policy/goal/state.ts";
import { code } from "../../policy/text/markdown.ts";
import type { ClaimRequest, Turn } from "../../protocol/turn.ts";
import { advance, changeGoal } from "../advance.ts";
import type { App } from "../app.ts";
import { diagnose } from "../upkeep/failure.ts";
import { setGoalAside } from "../upkeep/set-aside.ts";
import type { TaskBell } from "./bell.ts";
import { briefTurn } from "./brief.ts";

/** In case a notification is lost. */
const RECHECK_MS = 5 * SECOND;

/** Waits for a task that the token may run, and hands it over as a turn. */
export async function claimTurn(
  app: App,
  bell: TaskBell,
  token: Token,
  request: ClaimRequest,
  signal: AbortSignal,
): Promise<Turn | undefined> {
  const until = performance.now() + request.waitSeconds * SECOND;
  while (!signal.aborted && !bell.closed && !(await isRevoked(app.db, token))) {
    const heard = bell.rings;
    const repeated = request.claimId && (await findClaimedTurn(app.db, token.id, request.claimId));
    const leased = repeated || (await leaseNextTask(app, token, request));
    if (leased === "passed_over") continue;
    const expired = repeated && !isHeld(repeated, await leaseTime(app.db, app.clock(), app.timers.leaseMs));
    const turn = leased && !expired && (await handOver(app, leased));
    if (turn) return turn;
    const remaining = until - performance.now();
    if (remaining <= 0) break;
    // A repeated claim whose lease has run out gets nothing until that is settled.
    if (expired) wake(app, "sweep", "work");
    if (!leased || expired) await bell.wait(heard, Math.min(remaining, RECHECK_MS), signal);
  }
  return undefined;
}

type Leased = TurnRow | "passed_over";

/** A goal that throws is set aside, or it would stay first in line and fail every claim. */
async function leaseNextTask(app: App, token: Token, request: ClaimRequest): Promise<Leased | undefined> {
  let task: Task | undefined;
  try {
    return await transact(app, async (tx) => {
      task = await firstInLine(tx, token, request);
      return task && lease(app, tx, token, request, task);
    });
  } catch (error) {
    if (!task) throw error;
    await setGoalAside(app, task.goal_id, "claim", error);
    return "passed_over";
  }
}

async function firstInLine(tx: Tx, token: Token, request: ClaimRequest): Promise<Task | undefined> {
  const kinds = token.kinds.filter((kind) => request.kinds?.includes(kind) ?? true);
  const repositoryIds = await claimableRepositories(tx, token, request);
  if (kinds.length === 0 || repositoryIds?.length === 0) return undefined;
  return lockNextTask(tx, { kinds, repositoryIds, number: request.issue });
}

/** The task's stored state only says where to look; the decision is made again under the lock. */
async function lease(app: App, tx: Tx, token: Token, request: ClaimRequest, task: Task): Promise<Leased> {
  const state = await loadGoalState(tx, await lockGoal(tx, task.goal_id));
  const { run } = nextStep(state, tx.now);
  const eligible = run?.taskId === task.id && run.verdict === "eligible";
  const free = task.kind === "verify";
  const budgetDay = eligible && !free ? await reserveTurn(tx, state.repository) : undefined;
  const terms = {
    token,
    claimId: request.claimId,
    budgetDay,
    leaseMs: app.timers.leaseMs,
    turnMs: state.repository.config.limits.turn_minutes * MINUTE,
  };
  const turn = eligible && (free || budgetDay) ? await startTurn(tx, task, terms) : undefined;
  await advance(tx, task.goal_id);
  return turn ?? "passed_over";
}

async function claimableRepositories(tx: Tx, token: Token, { repository }: ClaimRequest): Promise<number[] | null> {
  if (!repository) return token.repositories?.map(({ id }) => id) ?? null;
  const named = await findRepositoryByName(tx.db, repository);
  return named && covers(token, named.id) ? [named.id] : [];
}

/** A turn that we cannot brief costs the task nothing, unless GitHub refuses outright: that must end in a gate. */
async function handOver(app: App, turn: TurnRow): Promise<Turn | undefined> {
  try {
    return await briefTurn(app, turn);
  } catch (err) {
    app.log.warn({ err, turn: turn.id }, "Could not brief a turn");
    await changeGoal(app, turn.goal_id, async (tx, goal) => {
      if ((await lockRunningTurn(tx, goal.id))?.id !== turn.id) return;
      const isOutage = diagnose(err, tx.now).cause === "outage";
      const failure = classify(err, tx.now, isOutage ? 0 : turn.fence - 1);
      await endTurn(tx, goal, turn, { state: failure.lasting ? "released" : "void", refund: true });
      const waitMs = failure.lasting ? 0 : failure.waitMs;
      await updateTask(tx, turn.task_id, { not_before: retryAt(tx.now, app.timers.retryMs, turn.fence - 1, waitMs) });
      if (failure.lasting)
        await updateGoal(tx, goal.id, { setbacks: [`The turn could not start: ${code(failure.message)}`] });
    });
    return undefined;
  }
}
