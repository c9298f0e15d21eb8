import { DAY } from "../../platform/clock.ts";
import { dayOf } from "../metrics/period.ts";
import type { GoalState } from "./state.ts";

export const ATTEMPTS_PER_TASK = 3;
/** With the back-off between them, about five hours. */
export const OUTAGES_PER_TASK = 16;
export const STALLS_PER_GOAL = 2;

/** Daily budgets follow the UTC calendar. */
export function budgetDay(now: Date): string {
  return dayOf(now);
}

export function nextBudgetDay(now: Date): Date {
  return new Date((Math.floor(now.getTime() / DAY) + 1) * DAY);
}

export function turnsAllowed({ goal, repository }: Pick<GoalState, "goal" | "repository">): number {
  return goal.budget_from + repository.config.limits.turns_per_issue;
}
