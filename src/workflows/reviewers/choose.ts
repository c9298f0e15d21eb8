import { isDeepStrictEqual } from "node:util";
import { classify } from "../../github/errors.ts";
import { loadGoalState } from "../../kernel/goal-state.ts";
import { findGoal, updateGoal } from "../../kernel/goals.ts";
import { markHandled } from "../../kernel/inbox.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import { parseSubjectKey, type Subject } from "../../kernel/subjects.ts";
import { later, MINUTE } from "../../platform/clock.ts";
import type { Ask, PullRequestFacts, ReviewerChoice } from "../../platform/pull-request-documents.ts";
import { coverageOf } from "../../policy/asking/coverage.ts";
import { nextStep } from "../../policy/goal/next-step.ts";
import { choiceBasis, requestEffectOf } from "../../policy/goal/reviewers-step.ts";
import type { GoalState } from "../../policy/goal/state.ts";
import { code } from "../../policy/text/markdown.ts";
import { alreadyCovered, whyThem } from "../../policy/wording/reviewers.ts";
import { changeGoal } from "../advance.ts";
import type { App } from "../app.ts";
import { dueEntries, handleEntries } from "../inbox.ts";
import { noteReviewers } from "../metrics/evidence.ts";
import { observe } from "../observe.ts";
import { readActivity } from "./activity.ts";
import { bestReviewers, learnPastReviews } from "./rank.ts";

/** Past this many unanswered or refused requests, asking yet another person is only noise. */
const MOST_EXTRA_ASKS = 4;
const AFTER_A_FAILURE = 6 * 60 * MINUTE;

type Choice = Omit<ReviewerChoice, "basis">;

/** Chooses one pull request's reviewers, or, for a whole repository, learns from its latest merges. */
export async function considerReviewers(app: App, key: string): Promise<void> {
  const { repositoryId, number } = parseSubjectKey(key);
  const entries = await dueEntries(app, "reviewers", key);
  await handleEntries(app, entries, async () => {
    const repository = await repositoryById(app.db, repositoryId);
    await app.github.budget.admitBackground(repository.installation_id);
    if (number === undefined) return learnPastReviews(app, repository);

    await observe(app, repository, number);
    const state = await stateOf(app, { repositoryId, number });
    const facts = state?.pullRequest;
    if (!state) return;
    const choice =
      facts && nextStep(state, app.clock()).chooseReviewers
        ? await chooseOrExplain(app, state, facts, number)
        : undefined;
    await changeGoal(app, state.goal.id, async (tx, { id, tracking }) => {
      // In this transaction, so that the goal can ask for another choice if things have moved on meanwhile.
      await markHandled(tx.db, entries);
      // Another worker has chosen meanwhile, and may have asked.
      const overtaken = !isDeepStrictEqual(tracking?.reviewers, state.goal.tracking?.reviewers);
      if (!choice || !facts || !tracking || overtaken) return;
      await updateGoal(tx, id, {
        tracking: { ...tracking, reviewers: { ...choice, basis: choiceBasis(state, facts, choice.asks) } },
      });
    });
  });
}

async function stateOf(app: App, subject: Subject): Promise<GoalState | undefined> {
  const goal = await findGoal(app.db, subject);
  return goal && loadGoalState({ ...app, now: app.clock() }, goal);
}

function chooseOrExplain(app: App, state: GoalState, facts: PullRequestFacts, number: number): Promise<Choice> {
  // An ask stays once it may have been sent. The others are chosen afresh.
  const sent = (state.goal.tracking?.reviewers?.asks ?? []).filter((ask) => {
    const effect = requestEffectOf(state, ask);
    return effect && (effect.uncertain || effect.state === "done" || effect.state === "failed");
  });
  return choose(app, state, facts, number, sent).catch((error: unknown) => {
    const failure = classify(error, app.clock());
    if (!failure.lasting) throw error;
    const nextLook = later(app.clock(), AFTER_A_FAILURE).toISOString();
    return { asks: sent, nextLook, note: `No reviewer could be chosen: ${code(failure.message)}` };
  });
}

async function choose(
  app: App,
  state: GoalState,
  facts: PullRequestFacts,
  number: number,
  sent: Ask[],
): Promise<Choice> {
  const { repository } = state;
  const { count, stale_after_hours } = repository.config.reviewers;
  const activity = await readActivity(app, state, facts, number, sent);
  await noteReviewers(app, state.goal, { reviewed: activity.reviewed, passedOver: activity.removedByPeople });
  const { covering, excluded, nextLook } = coverageOf(activity, stale_after_hours * 60 * MINUTE, app.clock());
  const isAmong = (logins: string[], { login }: Ask): boolean =>
    logins.some((other) => other.toLowerCase() === login.toLowerCase());
  const underWay = sent.filter(
    (ask) => !isAmong(excluded, ask) && !["done", "failed"].includes(requestEffectOf(state, ask)?.state ?? ""),
  );
  const free = Math.max(0, count - covering.length);
  // A request that is still being retried yields to whoever has filled its slot meanwhile.
  const standing = sent.filter((ask) => underWay.indexOf(ask) < free);
  const open = Math.min(free - underWay.length, count + MOST_EXTRA_ASKS - sent.length);
  const kept = { asks: standing, nextLook: nextLook?.toISOString() };
  if (open <= 0) return standing.length > 0 ? kept : { ...kept, note: alreadyCovered(covering) };

  const exclude = [...excluded, ...sent.map(({ login }) => login)];
  const { candidates } = await bestReviewers(app, repository, { facts, author: activity.author, exclude, count: open });
  const { providers, channelFor, idOf } = app.chat;
  const asks = candidates.map((candidate): Ask => {
    const reachable = providers.filter(
      ({ name }) => channelFor(name, repository.full_name) && idOf(name, candidate.login),
    );
    return { login: candidate.login, reasons: whyThem(candidate), chats: reachable.map(({ name }) => name) };
  });
  const note =
    asks.length < open
      ? `Fixloop knows of nobody${exclude.length + asks.length > 0 ? " else" : ""} to ask.`
      : undefined;
  return { ...kept, asks: [...sent, ...asks], note };
}
