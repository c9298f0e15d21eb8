import type { Graph, GraphEdge, GraphNode } from "../../protocol/graph.ts";

/** A cell of the grid, counted from 0 at the top left. */
export interface Point {
  x: number;
  y: number;
}

/** Nodes that are connected, on a grid of their own. */
export interface Drawing {
  width: number;
  height: number;
  nodes: (GraphNode & Point)[];
  /** `points` runs from the edge's start to its end, through one free cell in each column between them. */
  edges: (GraphEdge & { points: Point[] })[];
}

/** A node, or the place where an edge passes through a column. */
interface Cell extends Point {
  left: Cell[];
  right: Cell[];
}

interface Vertex {
  node: GraphNode;
  cell: Cell;
  incoming: Link[];
  outgoing: Link[];
}

interface Link {
  edge: GraphEdge;
  from: Vertex;
  to: Vertex;
}

const SWEEPS = 4;

/** Lays each connected part out in columns, in the order of the graph. Only an edge that closes a cycle points left. */
export function layOut({ nodes, edges }: Graph): Drawing[] {
  const vertices = new Map<string, Vertex>(
    nodes.map((node) => [node.id, { node, cell: newCell(0), incoming: [], outgoing: [] }]),
  );
  for (const edge of edges) {
    const [from, to] = [vertices.get(edge.from), vertices.get(edge.to)];
    if (!from || !to) continue;
    from.outgoing.push({ edge, from, to });
    to.incoming.push({ edge, from, to });
  }
  return components([...vertices.values()]).map(draw);
}

function newCell(x: number): Cell {
  return { x, y: 0, left: [], right: [] };
}

function components(vertices: Vertex[]): Vertex[][] {
  const seen = new Set<Vertex>();
  const reach = (vertex: Vertex): Vertex[] => {
    if (seen.has(vertex)) return [];
    seen.add(vertex);
    const neighbours = [...vertex.outgoing.map(({ to }) => to), ...vertex.incoming.map(({ from }) => from)];
    return [vertex, ...neighbours.flatMap(reach)];
  };
  return vertices.map(reach).filter((component) => component.length > 0);
}

function draw(vertices: Vertex[]): Drawing {
  assignColumns(vertices);
  const paths = vertices.flatMap(({ outgoing }) => outgoing).map((link) => ({ edge: link.edge, cells: route(link) }));
  const cells = new Set([...vertices.map(({ cell }) => cell), ...paths.flatMap(({ cells }) => cells)]);
  const columns: Cell[][] = [];
  for (const cell of cells) columns[cell.x] = [...(columns[cell.x] ?? []), cell];
  assignRows(columns);
  const point = ({ x, y }: Cell): Point => ({ x, y });
  return {
    width: columns.length,
    height: 1 + Math.max(...columns.map((column) => column.at(-1)?.y ?? 0)),
    nodes: vertices.map(({ node, cell }) => ({ ...node, ...point(cell) })),
    edges: paths.map(({ edge, cells }) => ({ ...edge, points: cells.map(point) })),
  };
}

/** Each node goes right of all that leads to it; one that nothing leads to then moves up to what it leads to. */
function assignColumns(vertices: Vertex[]): void {
  const entered = new Set<Vertex>();
  const order: Vertex[] = [];
  const visit = (vertex: Vertex): void => {
    if (entered.has(vertex)) return;
    entered.add(vertex);
    for (const { to } of vertex.outgoing) visit(to);
    order.unshift(vertex);
  };
  vertices.forEach(visit);

  const placed = new Set<Vertex>();
  for (const vertex of order) {
    const neighbours = [...vertex.incoming.map(({ from }) => from), ...vertex.outgoing.map(({ to }) => to)];
    vertex.cell.x = Math.max(0, ...neighbours.filter((each) => placed.has(each)).map(({ cell }) => cell.x + 1));
    placed.add(vertex);
  }
  for (const { cell, incoming, outgoing } of order) {
    if (incoming.length === 0 && outgoing.length > 0) cell.x = Math.min(...outgoing.map(({ to }) => to.cell.x)) - 1;
  }
}

function route({ from, to }: Link): Cell[] {
  const step = Math.sign(to.cell.x - from.cell.x);
  const cells = [from.cell];
  for (let last = from.cell; last !== to.cell; ) {
    const next = last.x + step === to.cell.x ? to.cell : newCell(last.x + step);
    const [left, right] = step > 0 ? [last, next] : [next, last];
    left.right.push(right);
    right.left.push(left);
    cells.push(next);
    last = next;
  }
  return cells;
}

/** The barycentre method: each column is sorted by its neighbours' mean row, to and fro, which undoes most crossings. */
function assignRows(columns: Cell[][]): void {
  const arrange = (column: Cell[], side: "left" | "right", level: boolean): void => {
    const wanted = new Map(column.map((cell) => [cell, meanRow(cell[side]) ?? cell.y]));
    column.sort((a, b) => (wanted.get(a) ?? 0) - (wanted.get(b) ?? 0));
    let free = 0;
    for (const cell of column) {
      cell.y = level && cell.left.length > 0 ? Math.max(free, Math.floor(wanted.get(cell) ?? 0)) : free;
      free = cell.y + 1;
    }
  };
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of columns) arrange(column, "left", false);
    for (const column of columns.toReversed()) arrange(column, "right", false);
  }
  for (const column of columns) arrange(column, "left", true);
}

function meanRow(cells: Cell[]): number | undefined {
  return cells.length > 0 ? cells.reduce((sum, { y }) => sum + y, 0) / cells.length : undefined;
}
