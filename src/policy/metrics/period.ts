import { DAY, later, millisecondsBetween } from "../../platform/clock.ts";
import { LONGEST_PERIOD_DAYS, type PeriodQuery } from "../../protocol/metrics.ts";

/** `to` is the first moment after it. */
export interface Period {
  from: Date;
  to: Date;
}

export interface Scope {
  repositoryIds: number[] | "all";
}

const DEFAULT_DAYS = 30;

export function dayOf(time: Date): string {
  return time.toISOString().slice(0, 10);
}

/** Whole days in UTC. */
export function periodOf({ days, since, until }: PeriodQuery, now: Date): Period | { problem: string } {
  if (since && days) return { problem: "Give `days` or `since`, not both." };
  const to = later(new Date(until ?? dayOf(now)), DAY);
  const from = since ? new Date(since) : later(to, -(days ?? DEFAULT_DAYS) * DAY);
  if (from >= to) return { problem: `\`since\` is after ${until ? "`until`" : "today"}.` };
  if (from.getTime() < 0 || to > later(now, LONGEST_PERIOD_DAYS * DAY))
    return { problem: "The period lies before 1970, or more than ten years ahead." };
  if (millisecondsBetween(from, to) > LONGEST_PERIOD_DAYS * DAY)
    return { problem: `The period is longer than ${LONGEST_PERIOD_DAYS} days.` };
  return { from, to };
}

export function daysIn({ from, to }: Period): string[] {
  const days: string[] = [];
  for (let day = new Date(dayOf(from)); day < to; day = later(day, DAY)) days.push(dayOf(day));
  return days;
}

/** The start of the month that lies `offset` months after this moment's. */
export function monthStart(time: Date, offset = 0): Date {
  return new Date(Date.UTC(time.getUTCFullYear(), time.getUTCMonth() + offset));
}

export function monthOf(time: Date): string {
  return dayOf(time).slice(0, 7);
}
