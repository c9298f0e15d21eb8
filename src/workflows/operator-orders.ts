import { locateRepository } from "../github/access.ts";
import { readInstallations } from "../github/app-setup.ts";
import { loadGoalState } from "../kernel/goal-state.ts";
import { goalsWithOpenGates } from "../kernel/goals.ts";
import { setPause } from "../kernel/pauses.ts";
import { transact } from "../kernel/transaction.ts";
import { nextStep } from "../policy/goal/next-step.ts";
import { describeGate } from "../policy/wording/gates.ts";
import { OPERATOR } from "../policy/wording/replies.ts";
import type { OpenGate } from "../protocol/status.ts";
import type { App } from "./app.ts";
import { serves } from "./app.ts";
import { orderDirectly } from "./direct-order.ts";

/** A command as it would follow `/fixloop` in a comment, carried out at once. Absent if there is no such repository. */
export async function giveOrder(
  app: App,
  repositoryName: string,
  number: number,
  words: string,
): Promise<{ reply: string } | undefined> {
  const ref = await locateRepository(app.github, repositoryName);
  if (!ref || !serves(app, ref.full_name)) return undefined;
  return { reply: await orderDirectly(app, ref, number, { words, by: OPERATOR, seenAt: app.clock() }) };
}

/** `target` is a repository's full name, or an account's login for its whole installation. Returns whether it exists. */
export async function pauseAll(app: App, target: string, paused: boolean): Promise<boolean> {
  const isRepository = target.includes("/");
  const id = isRepository ? (await locateRepository(app.github, target))?.id : await installationOf(app, target);
  if (id) await transact(app, (tx) => setPause(tx, isRepository ? "repository" : "installation", id, paused));
  return id !== undefined;
}

async function installationOf({ github }: App, login: string): Promise<number | undefined> {
  return (await readInstallations(github)).find(({ account }) => account?.login?.toLowerCase() === login.toLowerCase())
    ?.id;
}

const MOST_GOALS = 1000;

export async function openGates(app: App): Promise<OpenGate[]> {
  const gates: OpenGate[] = [];
  for (const goal of await goalsWithOpenGates(app.db, MOST_GOALS)) {
    const now = app.clock();
    const state = await loadGoalState({ ...app, now }, goal);
    const where = { repository: state.repository.full_name, issue: goal.number };
    gates.push(...nextStep(state, now).questions.map((question) => ({ ...where, ...describeGate(question) })));
  }
  return gates;
}
