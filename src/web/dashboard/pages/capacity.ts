import { html } from "hono/html";
import { claimants } from "../../../kernel/health.ts";
import { budgetsOn, runningTurns, tasksByState } from "../../../kernel/views/capacity.ts";
import { budgetDay } from "../../../policy/goal/budget.ts";
import { formatValue } from "../../../policy/metrics/format.ts";
import { capitalised, duration, spelledOut } from "../../../policy/wording/amounts.ts";
import { TURN_KINDS } from "../../../protocol/turn.ts";
import { parkedWork } from "../../../workflows/upkeep/parked.ts";
import { queueDepths } from "../../../workflows/upkeep/queue-depths.ts";
import type { Html } from "../../layout.ts";
import { ago, badge, panel, table } from "../parts.ts";
import { goalPath } from "../paths.ts";
import { heading, shell } from "../shell.ts";
import type { Visit } from "../visit.ts";

const TASK_GROUPS = {
  Running: ["leased"],
  "Ready for a runner": ["eligible"],
  "Held by a budget": ["throttled"],
  "Waiting for people or other work": ["gated", "waiting", "paused", "unhealthy"],
};

export async function capacityPage(visit: Visit): Promise<Response> {
  const { app, reader, repositoryIds } = visit;
  const now = app.clock();
  const isOperator = reader.repositoryIds === "all";
  const [running, tasks, budgets] = await Promise.all([
    runningTurns(app.db, repositoryIds),
    tasksByState(app.db, repositoryIds),
    budgetsOn(app.db, repositoryIds, budgetDay(now)),
  ]);
  const counts = Object.entries(TASK_GROUPS).map(([name, states]) => {
    const total = tasks.reduce((sum, { state, count }) => sum + (states.includes(state) ? count : 0), 0);
    return html`<div><dt>${name}</dt><dd class="value">${formatValue(total, "count")}</dd></div>`;
  });
  const turns = running.map((turn) => [
    html`<a href="${goalPath(turn)}">${turn.repository}#${turn.issue}</a>`,
    capitalised(spelledOut(turn.kind)),
    ago(turn.claimed_at, now),
    duration(now, turn.deadline_at),
    ...(isOperator ? [turn.runner] : []),
  ]);
  const spent = budgets.map(({ repository, turns: used, costUsd, limits }) => [
    repository,
    gauge(used, limits.turns_per_day, "count"),
    gauge(costUsd, limits.cost_per_day_usd, "dollars"),
  ]);
  const columns = ["Goal", "Turn", "Began", "Time left", ...(isOperator ? ["Runner"] : [])];
  const content = html`${await heading(visit, "Capacity", "Tasks, runners, queues and budgets.")}
    <dl class="headlines">${counts}</dl>
    <div class="halves">
      ${panel("Turns under way", table("Turns", columns, turns, "No runner holds a turn."))}
      ${panel("Today's budgets (UTC)", table("Budgets", ["Repository", "Turns", "Cost"], spent, "No turn was spent today."))}
    </div>
    ${isOperator ? await operatorPanels(visit) : html`<p class="muted">Runners and queues serve all repositories, so only the operator sees them.</p>`}`;
  return shell(visit, { title: "Capacity", tab: "Capacity" }, content);
}

function gauge(used: number, limit: number, unit: "count" | "dollars"): Html {
  const words = `${formatValue(used, unit)} of ${formatValue(limit, unit)}`;
  return html`<meter value="${used}" max="${limit}" aria-label="${words}"></meter> ${words}`;
}

async function operatorPanels({ app }: Visit): Promise<Html> {
  const now = app.clock();
  const [tokens, queues, parked] = await Promise.all([claimants(app.db, now), queueDepths(app), parkedWork(app)]);
  const runners = tokens.map(({ name, busy, lastClaim, kinds }) => [
    name,
    busy ? badge("progress", "Busy") : badge("neutral", "No turn"),
    lastClaim ? ago(lastClaim, now) : "Never",
    kinds.length === TURN_KINDS.length ? "Any turn" : kinds.map(spelledOut).join(", "),
  ]);
  const depths = queues.map(({ queue, pending, waiting, active, delayed }) => [
    queue,
    pending,
    waiting,
    active,
    delayed,
  ]);
  const setAside = parked.map(({ id, queue, repository, number, tries, error, parkedAt }) => [
    id,
    queue,
    [repository, number].filter(Boolean).join("#"),
    tries,
    ago(parkedAt, now),
    error,
  ]);
  const noToken = html`No agent has a token. Make one with <code>fixloop token create NAME</code>.`;
  return html`<div class="halves">
      ${panel("Runners and agents", table("Runners", ["Token", "State", "Last claim", "Takes"], runners, noToken))}
      ${panel("Queues", table("Queues", ["Queue", "Rows", "Waiting", "Active", "Delayed"], depths, ""))}
    </div>
    ${panel("Parked work", table("Parked work", ["Id", "Queue", "About", "Tries", "Parked", "Error"], setAside, "Nothing keeps failing."))}`;
}
