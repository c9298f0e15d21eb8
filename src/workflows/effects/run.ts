import { classify, statusOf } from "../../github/errors.ts";
import {
  finishEffect,
  lockNextEffect,
  nextEffectDue,
  reserveWriteSlot,
  updateHeldEffect,
} from "../../kernel/effects.ts";
import { recordGoalEvent } from "../../kernel/events.ts";
import { forgetFailures, parkUntilAsked } from "../../kernel/failures.ts";
import { loadGoalState } from "../../kernel/goal-state.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import { parseSubjectKey } from "../../kernel/subjects.ts";
import { type Tx, transact, wake } from "../../kernel/transaction.ts";
import { later, millisecondsBetween, SECOND } from "../../platform/clock.ts";
import type { Intent, Receipt } from "../../platform/documents.ts";
import { retryAt } from "../../policy/backoff.ts";
import { needsGrant, takesWrites } from "../../policy/goal/authority.ts";
import { nextStep } from "../../policy/goal/next-step.ts";
import type { Goal } from "../../policy/goal/state.ts";
import { MOST_FAULTS } from "../../policy/parking.ts";
import { code } from "../../policy/text/markdown.ts";
import { changeGoal } from "../advance.ts";
import type { App } from "../app.ts";
import { refreshRepository } from "../observe-repository.ts";
import { countFailure, type Diagnosis, diagnose } from "../upkeep/failure.ts";
import { setGoalAside } from "../upkeep/set-aside.ts";
import { chatAsk, chatReply } from "./chat.ts";
import { checkRun } from "./check-run.ts";
import { agentComment, reaction, reply, statusComment } from "./comments.ts";
import type { Handler, IntentTo, Job } from "./handler.ts";
import { newIssue } from "./issues.ts";
import { merge } from "./merge.ts";
import { pullRequest } from "./pull-request.ts";
import { push } from "./push.ts";
import { reviewRequest, threadReply } from "./reviews.ts";
import { branchUpdate, rerun } from "./upkeep.ts";

const HANDLERS: { [Kind in Intent["kind"]]: Handler<IntentTo<Kind>> } = {
  status_comment: statusComment,
  reply,
  reaction,
  push,
  pull_request: pullRequest,
  comment: agentComment,
  create_issue: newIssue,
  merge,
  check_run: checkRun,
  update_branch: branchUpdate,
  rerun,
  thread_reply: threadReply,
  review_request: reviewRequest,
  chat_request: chatAsk,
  chat_reply: chatReply,
};

/** After a pause, the slots that were missed must not all be used at once. */
const SLOT_LIFETIME = 5 * SECOND;
const GONE = [404, 410];

/** Makes the writes that are due on one issue or pull request. This is the only way that anything is written to GitHub. */
export async function runEffects(app: App, key: string): Promise<void> {
  const { repositoryId, number = 0 } = parseSubjectKey(key);
  const subject = { repositoryId, number };
  for (;;) {
    const effect = await lockNextEffect(app.db, subject, app.clock(), app.timers.leaseMs);
    if (!effect) break;
    const job = { app, effect, intent: effect.intent, repository: await repositoryById(app.db, repositoryId) };
    await whileHolding(job, () => attempt(job).catch((error: unknown) => recordFailure(job, error)));
  }
  const due = await nextEffectDue(app.db, subject);
  if (due) wake(app, "effects", key, due);
}

async function whileHolding({ app, effect }: Job, work: () => Promise<void>): Promise<void> {
  const { leaseMs } = app.timers;
  const renewal = setInterval(() => {
    updateHeldEffect(app.db, effect, { due_at: later(app.clock(), leaseMs) }).catch((err: unknown) => {
      app.log.warn({ err, effect: effect.key }, "Could not renew an effect's lock");
    });
  }, leaseMs / 3);
  await work().finally(() => clearInterval(renewal));
}

async function attempt(job: Job): Promise<void> {
  if (!takesWrites(job.repository)) return withhold(job);
  const handler: Handler = HANDLERS[job.intent.kind];
  const earlier = job.effect.uncertain ? await handler.find?.(job) : undefined;
  if (earlier) return recordReceipt(job, handler, earlier);
  if (!(await (handler.notBefore ? waitUntil(job, await handler.notBefore(job)) : takeSlot(job)))) return;
  const send = await handler.prepare(job);
  if ((await authorize(job, send !== undefined)) && send) await recordReceipt(job, handler, await send());
}

/** Writes are spaced per installation. An effect that must wait keeps its place and frees the worker. */
async function takeSlot({ app, effect, repository }: Job): Promise<boolean> {
  const { writeIntervalMs } = app.timers;
  const now = app.clock();
  if (writeIntervalMs === 0 || (effect.slot_at && millisecondsBetween(effect.slot_at, now) < SLOT_LIFETIME))
    return true;
  const slot = await reserveWriteSlot(app.db, repository.installation_id, now, writeIntervalMs);
  return waitUntil({ app, effect }, slot, { slot_at: slot });
}

/** Returns whether the time has come. If not, the effect is put back until it has. */
async function waitUntil({ app, effect }: Pick<Job, "app" | "effect">, time: Date, changes = {}): Promise<boolean> {
  if (time <= app.clock()) return true;
  await updateHeldEffect(app.db, effect, { ...changes, due_at: time, lock_id: null });
  return false;
}

/** Checks authority as it stands at this moment, and records that a write may be on its way. */
async function authorize({ app, effect, intent }: Job, prepared: boolean): Promise<boolean> {
  const sending = { uncertain: true, slot_at: null };
  if (!needsGrant(intent) || !effect.goal_id) return (await updateHeldEffect(app.db, effect, sending)) !== undefined;
  return changeGoal(app, effect.goal_id, async (tx, goal) => {
    const state = await loadGoalState(tx, goal);
    const write = nextStep(state, tx.now).writes.find(({ key }) => key === effect.key);
    if (prepared && write && takesWrites(state.repository)) {
      return (await updateHeldEffect(tx.db, effect, { ...sending, grant_ids: write.grantIds })) !== undefined;
    }
    await finishEffect(tx, effect, { state: "withheld" });
    return false;
  });
}

function recordReceipt(job: Job, handler: Handler, receipt: Receipt): Promise<void> {
  const { effect, intent } = job;
  return conclude(job, async (tx, goal) => {
    const held = await finish(tx, job, { state: "done", receipt, error: null, uncertain: false });
    if (!held || !goal) return;
    await handler.settle?.(tx, goal, job, receipt);
    await recordGoalEvent(tx, goal, "effect_done", { kind: intent.kind, key: effect.key, receipt });
  });
}

async function recordFailure(job: Job, err: unknown): Promise<void> {
  const { app, effect } = job;
  const diagnosis = diagnose(err, app.clock());
  app.log.warn({ err, effect: effect.key, cause: diagnosis.cause }, "Write failed");
  const moot = diagnosis.cause === "refusal" && !(await stillTakesWrites(job));
  const record = async (tx: Tx): Promise<void> =>
    moot ? void (await finish(tx, job, { state: "withheld" })) : retryOrFail(tx, job, err, diagnosis);
  await conclude(job, record).catch(async (error: unknown) => {
    // The goal itself may be what fails, and the write's tries must run out all the same.
    if (!effect.goal_id) throw error;
    await setGoalAside(app, effect.goal_id, "effects", error);
    await transact(app, record);
  });
}

/** An outage never ends a write: parked or not, it stays pending. A refusal ends it, and so do too many faults. */
async function retryOrFail(tx: Tx, job: Job, err: unknown, { cause, text }: Diagnosis): Promise<void> {
  const { effect, intent } = job;
  const retry = { attempts: effect.attempts + 1, lock_id: null, slot_at: null };
  if (!(await updateHeldEffect(tx.db, effect, { attempts: retry.attempts }))) return;
  const failure = classify(err, tx.now);
  if (!failure.lasting && failure.waitMs > 0) {
    const due_at = retryAt(tx.now, tx.timers.retryMs, effect.attempts, failure.waitMs);
    return void (await updateHeldEffect(tx.db, effect, { ...retry, due_at }));
  }
  const failed = `The ${intent.kind.replace("_", " ")} failed`;
  const { key, repository_id, number } = effect;
  const work = { kind: "effect", key, queue: "effects", repository_id, number } as const;
  const plan = await countFailure(tx, work, { cause, text: `${failed}: ${text}` });
  if (cause !== "refusal" && plan.faults < MOST_FAULTS) {
    return void (await updateHeldEffect(tx.db, effect, { ...retry, due_at: plan.retryAt }));
  }
  await finish(tx, job, { state: "failed", error: `${failed}: ${code(text)}` });
  // A goal answers the refusal of its own writes, with a gate or another way. What was deleted needs no write.
  const answered = cause === "refusal" && (needsGrant(intent) || GONE.includes(statusOf(err) ?? 0));
  const erased = remainsOf(intent) !== undefined;
  await (answered || erased ? forgetFailures(tx.db, "effect", [key]) : parkUntilAsked(tx, "effect", key));
}

/** A refusal may be the first that we hear of an archived repository or a suspended installation. */
async function stillTakesWrites({ app, repository }: Job): Promise<boolean> {
  await refreshRepository(app, repository).catch(() => {});
  return (await repositoryById(app.db, repository.id)).access === "ok";
}

function withhold(job: Job): Promise<void> {
  return conclude(job, async (tx) => void (await finish(tx, job, { state: "withheld" })));
}

function finish(tx: Tx, { effect, intent }: Job, outcome: Parameters<typeof finishEffect>[2]): Promise<boolean> {
  const remains = remainsOf(intent);
  return finishEffect(tx, effect, remains ? { ...outcome, intent: remains } : outcome);
}

function remainsOf(intent: Intent): Intent | undefined {
  // During an upgrade, a newer process may ask for a kind of write that this one does not know.
  const handler: Handler | undefined = HANDLERS[intent.kind];
  return handler?.remains?.(intent);
}

/** Only writes that need a grant move their goal on. */
function conclude({ app, effect, intent }: Job, work: (tx: Tx, goal?: Goal) => Promise<void>): Promise<void> {
  return needsGrant(intent) && effect.goal_id ? changeGoal(app, effect.goal_id, work) : transact(app, work);
}
