import { html } from "hono/html";
import { edgeLabel, nodeKind, nodeName, nodeStatus } from "../../../policy/graph/labels.ts";
import { type Drawing, layOut, type Point } from "../../../policy/graph/layout.ts";
import { toMermaid } from "../../../policy/graph/mermaid.ts";
import { clipped } from "../../../policy/text/shorten.ts";
import { capitalised } from "../../../policy/wording/amounts.ts";
import { STAGE_NAMES } from "../../../policy/wording/stages.ts";
import type { Graph, GraphNode } from "../../../protocol/graph.ts";
import { progressGraph } from "../../../workflows/graph.ts";
import type { Html } from "../../layout.ts";
import { empty, HOW_TO_START, STAGE_TONES, type Tone } from "../parts.ts";
import { goalPath } from "../paths.ts";
import { heading, link, shell } from "../shell.ts";
import { download, type Visit } from "../visit.ts";

const NODE = { width: 248, height: 72 };
const CELL = { width: NODE.width + 112, height: NODE.height + 20 };
const MARGIN = 4;
const LONGEST_LABEL = 31;

const STATE_TONES: Record<string, Tone> = {
  open: "good",
  merged: "done",
  completed: "done",
  confirmed: "done",
  reported: "attention",
  fixed: "progress",
};

function graphFor({ app, reader, repositoryIds }: Visit): Promise<Graph> {
  return progressGraph(app, { repositoryIds, visible: reader.repositoryIds });
}

export async function graphSource(visit: Visit): Promise<Response> {
  return download(visit.c, "progress.mmd", toMermaid(await graphFor(visit)));
}

export async function graphPage(visit: Visit): Promise<Response> {
  const graph = await graphFor(visit);
  const summary = html`Issues, their pull requests, what they wait for, and what agents lacked.
    ${graph.cut && "Only open goals and the newest are shown."} <a href="${link(visit, "/graph.mmd")}">Download as Mermaid</a>`;
  const content = html`${await heading(visit, "Progress graph", summary)}
    ${
      graph.nodes.length === 0
        ? empty("Nothing to draw yet", HOW_TO_START)
        : html`<div class="card graph scrolls" id="graph" tabindex="0" role="group" aria-label="The graph">${layOut(graph).map(picture)}</div>`
    }`;
  return shell(visit, { title: "Progress graph", tab: "Graph" }, content);
}

function picture({ width, height, nodes, edges }: Drawing): Html {
  const extent = corner({ x: width - 1, y: height - 1 });
  const names = new Map(nodes.map((node) => [node.id, nodeName(node)]));
  return html`<svg width="${extent.x + NODE.width + MARGIN}" height="${extent.y + NODE.height + MARGIN}">
    ${edges.map((edge) => arrow(edge, `${names.get(edge.from)} ${edgeLabel(edge)} ${names.get(edge.to)}`))} ${nodes.map(box)}
  </svg>`;
}

function corner({ x, y }: Point): Point {
  return { x: MARGIN + x * CELL.width, y: MARGIN + y * CELL.height };
}

/** From the side of one box to the side of the next, and straight through the free cells between them. */
function arrow(edge: Drawing["edges"][number], meaning: string): Html {
  const middles = edge.points.map(corner).map(({ x, y }) => ({ x: x + NODE.width / 2, y: y + NODE.height / 2 }));
  const [first = { x: 0, y: 0 }, last = first] = [middles[0], middles.at(-1)];
  const reach = (last.x < first.x ? -1 : 1) * (NODE.width / 2);
  const curves = middles.slice(1).map((to, index) => {
    const from = middles[index] ?? to;
    const between = (from.x + to.x) / 2;
    return `${index === 0 ? "M" : "L"}${from.x + reach} ${from.y}C${between} ${from.y} ${between} ${to.y} ${to.x - reach} ${to.y}`;
  });
  const [tip, back] = [last.x - reach, Math.sign(reach) * -7];
  return html`<g class="edge ${edge.pending && "pending"}" role="img" aria-label="${meaning}">
    <path d="${curves.join("")}"/> <path class="tip" d="M${tip} ${last.y}l${back} -4v8z"/>
    <text x="${tip + back * 1.4}" y="${last.y - 7}" text-anchor="${reach > 0 ? "end" : "start"}">${edgeLabel(edge)}</text>
  </g>`;
}

function box(node: GraphNode & Point): Html {
  const { x, y } = corner(node);
  const stage = node.kind === "gap" ? null : node.stage;
  const [name, description] =
    node.kind === "gap" ? [capitalised(nodeKind(node)), node.name] : [nodeName(node), node.title];
  const shape = html`<g class="node ${stage ? STAGE_TONES[stage] : (STATE_TONES[node.state ?? ""] ?? "neutral")}" transform="translate(${x} ${y})">
    <title>${node.kind === "gap" ? `${node.repository}: ${node.detail}` : `${name} ${description ?? ""}`}</title>
    <rect width="${NODE.width}" height="${NODE.height}" rx="${node.kind === "pull_request" ? 20 : 8}"/>
    <text x="14" y="20" class="name">${name.length > LONGEST_LABEL ? `…${name.slice(1 - LONGEST_LABEL)}` : name}</text>
    <text x="14" y="40" class="title">${clipped(description || capitalised(nodeKind(node)), LONGEST_LABEL - 3)}</text>
    <text x="14" y="59" class="status">${stage ? STAGE_NAMES[stage] : capitalised(nodeStatus(node))}</text>
  </g>`;
  if (node.kind === "gap" || !stage) return shape;
  return html`<a id="node-${node.id}" href="${goalPath({ repository: node.repository, issue: node.number })}">${shape}</a>`;
}
