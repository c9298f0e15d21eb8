import { z } from "zod";
import { CapabilityGap, Stage } from "./status.ts";

export const SubjectNode = z.object({
  id: z.string(),
  kind: z.enum(["issue", "pull_request"]),
  repository: z.string(),
  number: z.int(),
  stage: Stage.nullable().describe("That of its latest goal. Null if it has had none of its own."),
  title: z.string().nullable().describe("Likewise."),
  state: z
    .enum(["open", "completed", "merged", "closed", "gone"])
    .nullable()
    .describe("On GitHub, as last read. Null if it has not been read."),
});
export type SubjectNode = z.infer<typeof SubjectNode>;

export const GapNode = CapabilityGap.extend({ id: z.string(), kind: z.literal("gap") });
export type GapNode = z.infer<typeof GapNode>;

export const GraphNode = z.discriminatedUnion("kind", [SubjectNode, GapNode]);
export type GraphNode = z.infer<typeof GraphNode>;

export const GraphEdge = z.object({
  from: z.string().describe("The node that comes first: the issue, the dependency, or the goal that found something."),
  to: z.string(),
  kind: z.enum(["fixed_by", "dependency", "defect", "gap", "sequel"]),
  pending: z.boolean().describe("The pull request is not merged, or the dependency is neither met nor waived."),
});
export type GraphEdge = z.infer<typeof GraphEdge>;

export const Graph = z.object({
  nodes: z.array(GraphNode).describe("Open goals first, then those that ended last, each followed by what it led to."),
  edges: z.array(GraphEdge),
  cut: z.boolean().describe("Whether there was more than fits."),
});
export type Graph = z.infer<typeof Graph>;
