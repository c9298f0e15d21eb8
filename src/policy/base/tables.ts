import { MINUTE } from "../../platform/clock.ts";
import type { GraphEdge, GraphNode } from "../../protocol/graph.ts";
import type { ImpactRow } from "../../protocol/metrics.ts";
import type { GoalStatus } from "../../protocol/outcome.ts";
import { edgeLabel, nodeKind, nodeName, nodeStatus } from "../graph/labels.ts";
import { table } from "./cells.ts";

const lines = (items: string[]): string => items.join("\n");

/** Without the drafts: what a gate holds back has not been approved for anywhere. */
export const GOALS = table<GoalStatus>("Fixloop goals", ({ repository, issue }) => `${repository}#${issue}`, {
  Title: ["text", (goal) => goal.title],
  Repository: ["text", (goal) => goal.repository],
  Stage: ["choice", (goal) => goal.stage],
  Route: ["choice", (goal) => goal.route],
  "Waits for": ["choice", (goal) => goal.nextAction.by],
  "Next action": ["text", (goal) => goal.nextAction.text],
  Issue: ["text", (goal) => goal.links.issue],
  "Pull request": ["text", (goal) => goal.links.pullRequest],
  Revision: ["text", ({ revision }) => revision.merge ?? revision.head ?? revision.base],
  Reproduction: ["choice", (goal) => goal.reproduction],
  Proof: ["choice", (goal) => goal.proof.state],
  "Changed files": ["text", (goal) => lines(goal.changedFiles)],
  Checks: ["text", (goal) => lines(goal.checks.map(({ name, state }) => `${name}: ${state}`))],
  Review: ["choice", (goal) => goal.review?.decision ?? null],
  Risks: ["text", (goal) => lines(goal.risks)],
  Turns: ["number", (goal) => goal.turnsSpent],
  "Cost (USD)": ["number", (goal) => goal.costUsd],
  Changed: ["time", (goal) => Math.floor(Date.parse(goal.changedAt) / MINUTE) * MINUTE],
});

export const NODES = table<GraphNode>("Fixloop graph nodes", nodeName, {
  Kind: ["choice", nodeKind],
  Repository: ["text", (node) => node.repository],
  Status: ["choice", nodeStatus],
  Detail: ["text", (node) => (node.kind === "gap" ? node.detail : null)],
});

export interface NamedEdge {
  edge: GraphEdge;
  from: string;
  to: string;
}

export const EDGES = table<NamedEdge>(
  "Fixloop graph edges",
  ({ edge, from, to }) => `${from} ${edgeLabel(edge)} ${to}`,
  {
    From: ["text", ({ from }) => from],
    Relation: ["choice", ({ edge }) => edgeLabel(edge)],
    To: ["text", ({ to }) => to],
  },
);

export const IMPACT = table<ImpactRow>(
  "Fixloop monthly impact",
  (row) => `${row.repository} ${row.month} ${row.label}`,
  {
    Repository: ["text", (row) => row.repository],
    Month: ["text", (row) => row.month],
    Metric: ["choice", (row) => row.metric],
    Unit: ["choice", (row) => row.unit],
    Baseline: ["number", (row) => row.baseline],
    Current: ["number", (row) => row.current],
    Change: ["number", (row) => row.change],
    Source: ["choice", (row) => row.source],
    "Not available": ["text", (row) => row.notAvailable],
  },
);
