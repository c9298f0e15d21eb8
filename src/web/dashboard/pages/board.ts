import { html } from "hono/html";
import { z } from "zod";
import { type Card, latestGoals } from "../../../kernel/views/board.ts";
import { toCsv } from "../../../policy/metrics/csv.ts";
import { OUTCOMES, Stage } from "../../../protocol/status.ts";
import type { Html } from "../../layout.ts";
import { empty, goalCard, HOW_TO_START } from "../parts.ts";
import { heading, link, shell } from "../shell.ts";
import { checked, download, type Visit } from "../visit.ts";

interface Lane {
  id: string;
  name: string;
  stages: readonly Stage[];
}

export const LANES: Lane[] = [
  { id: "waiting", name: "Waiting", stages: ["waiting", "queued", "paused"] },
  { id: "working", name: "In progress", stages: ["working", "verifying"] },
  { id: "decision", name: "Needs a decision", stages: ["needs_decision"] },
  { id: "checks", name: "Checks and changes", stages: ["ci_pending", "ci_failed", "changes_requested", "conflicted"] },
  { id: "review", name: "Review and merge", stages: ["review_wait", "merge_ready"] },
  { id: "finished", name: "Finished", stages: OUTCOMES },
];

const CARDS_IN_LANE = 12;
const CARDS_ON_PAGE = 60;
const MOST_EXPORTED = 10_000;

const Query = z.object({
  lane: z.enum(LANES.map(({ id }) => id)).optional(),
  before: z.iso.datetime().optional(),
  id: z.uuid().optional(),
});

export async function boardPage(visit: Visit): Promise<Response> {
  const query = checked(Query, visit.c.req.query());
  const lane = LANES.find(({ id }) => id === query.lane);
  return shell(
    visit,
    { title: lane?.name ?? "Board", tab: "Board" },
    await (lane ? oneLane(visit, lane, query) : allLanes(visit)),
  );
}

export async function boardCsv({ app, c, repositoryIds }: Visit): Promise<Response> {
  const goals = await latestGoals(app.db, repositoryIds, Stage.options, MOST_EXPORTED);
  const columns = [
    "repository",
    "issue",
    "title",
    "stage",
    "route",
    "pullRequest",
    "turnsSpent",
    "costUsd",
    "changedAt",
  ] as const;
  return download(c, "goals.csv", toCsv(columns, goals));
}

async function allLanes(visit: Visit): Promise<Html> {
  const { app, repositoryIds } = visit;
  const summary = html`Goals by stage, the latest change first. <a href="${link(visit, "/board.csv")}">Download as CSV</a>`;
  const [top, ...filled] = await Promise.all([
    heading(visit, "Board", summary),
    ...LANES.map(async (lane) => ({
      lane,
      cards: await latestGoals(app.db, repositoryIds, lane.stages, CARDS_IN_LANE + 1),
    })),
  ]);
  if (filled.every(({ cards }) => cards.length === 0)) return html`${top} ${empty("No goals yet", HOW_TO_START)}`;
  return html`${top} <div class="lanes">${filled.map(({ lane, cards }) => column(visit, lane, cards))}</div>`;
}

function column(visit: Visit, { id, name }: Lane, cards: Card[]): Html {
  const hasMore = cards.length > CARDS_IN_LANE;
  return html`<section class="lane" id="lane-${id}">
    <h2>${name} <span class="count">${hasMore ? `${CARDS_IN_LANE}+` : cards.length}</span></h2>
    ${cards.length > 0 && html`<ul class="plain">${cards.slice(0, CARDS_IN_LANE).map((card) => goalCard(card, visit.app.clock()))}</ul>`}
    ${hasMore && html`<a class="small" id="more-${id}" href="${link(visit, "/board", { lane: id })}">All in “${name}”</a>`}
  </section>`;
}

async function oneLane(visit: Visit, lane: Lane, { before, id }: z.infer<typeof Query>): Promise<Html> {
  const { app, repositoryIds } = visit;
  const cursor = before && id ? { changedAt: before, id } : undefined;
  const cards = await latestGoals(app.db, repositoryIds, lane.stages, CARDS_ON_PAGE + 1, cursor);
  const last = cards.length > CARDS_ON_PAGE ? cards[CARDS_ON_PAGE - 1] : undefined;
  const older = last && link(visit, "/board", { lane: lane.id, before: last.changedAt, id: last.id });
  const back = html`<a href="${link(visit, "/board")}">Back to the whole board</a>`;
  return html`${await heading(visit, lane.name, back, html`<input type="hidden" name="lane" value="${lane.id}">`)}
    ${cards.length === 0 && empty("No goals here", "They appear as soon as they reach this stage.")}
    <ul class="plain tiles">${cards.slice(0, CARDS_ON_PAGE).map((card) => goalCard(card, app.clock()))}</ul>
    ${older && html`<p><a id="older" href="${older}">Older goals</a></p>`}`;
}
