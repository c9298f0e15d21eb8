import { parseDocument } from "yaml";
import { z } from "zod";
import { excessAlias, excessStructure, repeatsKey } from "../text/yaml.ts";
import { isValidFilter } from "./workflow-filters.ts";

export const MAX_WORKFLOW_BYTES = 512 * 1024;
/** A token of one byte can cost a thousand once it is parsed. */
export const MAX_WORKFLOW_TOKENS = 100_000;

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const list = z.union([scalar.transform((one) => [one]), z.array(scalar)]);
const patterns = list.refine((all) => all.every(isValidFilter)).nullish();

const Trigger = z.object({
  types: list.nullish(),
  branches: patterns,
  "branches-ignore": patterns,
  tags: list.nullish(),
  "tags-ignore": list.nullish(),
  workflows: list.nullish(),
});
export type Trigger = z.infer<typeof Trigger>;

const trigger = z.preprocess((value) => value ?? (value === null ? {} : undefined), Trigger.optional());

const Triggers = z.object({
  push: trigger,
  create: trigger,
  pull_request: trigger,
  pull_request_target: trigger,
  workflow_run: trigger,
});

/** `on` may be one event, a list of them, or a map from event to filters. */
function asMap(on: unknown): unknown {
  const events = list.safeParse(on);
  return events.success ? Object.fromEntries(events.data.map((event) => [event, null])) : on;
}

const permissions = z.union([z.string(), z.record(z.string(), z.string())]).nullish();

const Workflow = z.looseObject({
  name: scalar.nullish(),
  on: z.preprocess(asMap, Triggers),
  permissions,
  jobs: z.record(z.string(), z.looseObject({ permissions, uses: z.string().optional() })).default({}),
});
export type Workflow = z.infer<typeof Workflow>;

/** The parts of a GitHub Actions workflow that decide when it runs and with what rights; undefined if unreadable. */
export function parseWorkflow(text: string): Workflow | undefined {
  if (Buffer.byteLength(text) > MAX_WORKFLOW_BYTES || excessStructure(text, MAX_WORKFLOW_TOKENS)) return undefined;
  // The library's own search for repeated keys takes quadratic time.
  const document = parseDocument(text, { merge: true, logLevel: "error", uniqueKeys: false, prettyErrors: false });
  if (document.errors.length > 0 || repeatsKey(document) || excessAlias(document)) return undefined;
  try {
    return Workflow.parse(document.toJS());
  } catch {
    return undefined;
  }
}
