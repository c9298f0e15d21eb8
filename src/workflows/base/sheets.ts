import type { Base } from "../../chat/base.ts";
import { repositoryPrivacy } from "../../kernel/base-rows.ts";
import { goalVersions } from "../../kernel/graph.ts";
import { MINUTE } from "../../platform/clock.ts";
import { digest } from "../../platform/digest.ts";
import type { Cells, Columns, Table } from "../../policy/base/cells.ts";
import { EDGES, GOALS, IMPACT, NODES } from "../../policy/base/tables.ts";
import { edgeKey } from "../../policy/graph/assemble.ts";
import { nodeName } from "../../policy/graph/labels.ts";
import type { Graph } from "../../protocol/graph.ts";
import { type App, serves } from "../app.ts";
import { progressGraph } from "../graph.ts";
import { monthlyImpact } from "../metrics/impact.ts";
import { goalOutcome } from "../status.ts";

/** These bound an idle sync, and stay far below the 20,000 records that a table holds. */
const MOST_GOALS = 2000;
const MOST_NODES = 1000;

export interface WantedRow {
  key: string;
  /** While it stays the same, so do the cells. */
  version: string;
  derive(): Promise<Cells>;
}

/** One table, and what belongs in it. */
export interface Sheet {
  name: string;
  columns: Columns;
  rows(): Promise<WantedRow[]>;
  /** Whether a row stays although it is no longer among `rows`. */
  isHistory?(key: string): boolean;
  /** How long the periodic sync leaves it alone, where its rows cost much to derive. */
  restMs?: number;
}

/** The Base is a reader like any other, who sees the public repositories and those that the operator has named. */
export async function sheetsFor(app: App, base: Base): Promise<Sheet[]> {
  const visible = (await repositoryPrivacy(app.db))
    .filter(({ full_name, private: hidden }) => serves(app, full_name) && (!hidden || base.takesPrivate(full_name)))
    .map(({ id }) => id);
  return [goalSheet(app, visible), ...graphSheets(app, visible), impactSheet(app, visible)];
}

export function keptKeys(sheet: Sheet, wanted: WantedRow[]): (key: string) => boolean {
  const keys = new Set(wanted.map(({ key }) => key));
  return (key) => keys.has(key) || Boolean(sheet.isHistory?.(key));
}

function goalSheet(app: App, visible: number[]): Sheet {
  const shape = digest(GOALS.columns).slice(0, 8);
  const rowOf = ({ id, version }: { id: string; version: string }): WantedRow => ({
    key: id,
    version: shape + version,
    derive: async () => GOALS.cellsOf(await goalOutcome(app, id, (each) => visible.includes(each)), id),
  });
  return { ...GOALS, rows: async () => (await goalVersions(app.db, visible, MOST_GOALS)).map(rowOf) };
}

function graphSheets(app: App, visible: number[]): Sheet[] {
  let read: Promise<Graph> | undefined;
  const graph = (): Promise<Graph> => (read ??= progressGraph(app, { repositoryIds: "all", visible }, MOST_NODES));
  // A gap's id holds an agent's text, which a search might not match letter for letter.
  const keyOf = (id: string): string => digest(id).slice(0, 32);

  async function edgeRows(): Promise<WantedRow[]> {
    const { nodes, edges } = await graph();
    const names = new Map(nodes.map((node) => [node.id, nodeName(node)]));
    const nameOf = (id: string): string => names.get(id) ?? id;
    return edges.map((edge) =>
      derived(EDGES, { edge, from: nameOf(edge.from), to: nameOf(edge.to) }, keyOf(edgeKey(edge))),
    );
  }

  return [
    { ...NODES, rows: async () => (await graph()).nodes.map((node) => derived(NODES, node, keyOf(node.id))) },
    { ...EDGES, rows: edgeRows },
  ];
}

function impactSheet(app: App, visible: number[]): Sheet {
  return {
    ...IMPACT,
    restMs: 60 * MINUTE,
    isHistory: (key) => visible.includes(Number.parseInt(key, 10)),
    async rows(): Promise<WantedRow[]> {
      const rows = await monthlyImpact(app, { repositoryIds: visible });
      return rows.map((row) => derived(IMPACT, row, `${row.repositoryId}:${row.month}:${row.metric}`));
    },
  };
}

function derived<Source>(table: Table<Source>, source: Source, key: string): WantedRow {
  const cells = table.cellsOf(source, key);
  return { key, version: digest(cells), derive: async () => cells };
}
