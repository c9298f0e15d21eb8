import { posix } from "node:path";
import { code } from "../text/markdown.ts";
import { parseWorkflow, type Trigger, type Workflow } from "./workflow.ts";
import { filterIncludes, isValidFilter, MAX_FILTER_LENGTH } from "./workflow-filters.ts";

export interface PrivilegedWorkflow {
  path: string;
  /** A sentence about the workflow, which does not repeat its path. */
  reason: string;
}

function takesBranch(trigger: Trigger, branch: string): boolean {
  if (trigger.branches) return filterIncludes(trigger.branches, branch);
  if (trigger["branches-ignore"]) return !filterIncludes(trigger["branches-ignore"], branch);
  // With filters for tags alone, no branch triggers it.
  return !trigger.tags && !trigger["tags-ignore"];
}

/** A pull request's `branches` are about its base, which can be changed, so they rule nothing out. */
function directCause({ on }: Workflow, branch: string): string | undefined {
  if (on.push && takesBranch(on.push, branch)) return "on a push of the branch";
  if (on.create) return "when the branch is created";
  // A workflow that waits for the end runs only after a person has decided.
  const whileOpen = (trigger: Trigger | undefined): boolean =>
    trigger !== undefined && (!trigger.types?.length || trigger.types.some((type) => type !== "closed"));
  return whileOpen(on.pull_request) || whileOpen(on.pull_request_target) ? "on pull requests" : undefined;
}

function follows({ on: { workflow_run: trigger } }: Workflow, name: string, branch: string): boolean {
  if (!trigger || !takesBranch(trigger, branch)) return false;
  const awaited = trigger.workflows?.map((pattern) => pattern.toLowerCase());
  if (!awaited || awaited.includes(name.toLowerCase())) return true;
  // What is too long to match may be awaited.
  if ([name, ...awaited].some(({ length }) => length > MAX_FILTER_LENGTH)) return true;
  return filterIncludes(awaited.filter(isValidFilter), name.toLowerCase());
}

const calls = ({ jobs }: Workflow, path: string): boolean =>
  Object.values(jobs).some(({ uses }) => uses?.startsWith("./") && posix.normalize(uses) === path);

/** When each workflow that the branch sets off would run, directly or through others. */
function causes(workflows: Map<string, Workflow>, branch: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const [path, workflow] of workflows) {
    const cause = directCause(workflow, branch);
    if (cause) found.set(path, cause);
  }
  // Iterating a Map also visits what is added on the way.
  for (const path of found.keys()) {
    const running = workflows.get(path) as Workflow;
    for (const [otherPath, other] of workflows) {
      if (found.has(otherPath)) continue;
      if (calls(running, otherPath)) found.set(otherPath, `as part of ${code(path)}`);
      else if (follows(other, running.name ?? path, branch)) found.set(otherPath, `after ${code(path)}`);
    }
  }
  return found;
}

/** Every expression in a workflow. Those under `if` need no braces. */
function expressions(value: unknown, key = "", seen = new Set<object>()): string[] {
  if (typeof value === "string")
    return key === "if" ? [value] : (value.match(/\$\{\{(?:'[^']*(?:'|$)|[^'])*?(?:\}\}|$)/g) ?? []);
  if (typeof value !== "object" || value === null || seen.has(value)) return [];
  // An alias gives the same object again.
  seen.add(value);
  return Object.entries(value).flatMap(([name, inner]) => [...expressions(name), ...expressions(inner, name, seen)]);
}

function readsSecrets(expression: string): boolean {
  const rest = expression
    .replace(/\bsecrets\s*(\.\s*github_token(?![\w-])|\[\s*'github_token'\s*\])/gi, "")
    .replace(/'[^']*'/g, "");
  return /(?<![\w.-])secrets(?![\w-])/i.test(rest);
}

function privileges(workflow: Workflow): string[] {
  const jobs = Object.values(workflow.jobs);
  const levels = [workflow, ...jobs].flatMap(({ permissions }) =>
    typeof permissions === "string" ? [permissions] : Object.values(permissions ?? {}),
  );
  const usesSecrets = jobs.some(({ secrets }) => secrets === "inherit") || expressions(workflow).some(readsSecrets);
  return [
    ...(usesSecrets ? ["secrets"] : []),
    ...(levels.some((level) => /^write/i.test(level)) ? ["write permissions"] : []),
  ];
}

/** The workflows that pushing `branch`, or opening a pull request from it, would run with secrets or write access. */
export function privilegedWorkflows(workflows: { path: string; text: string }[], branch: string): PrivilegedWorkflow[] {
  // A file that is empty or wholly commented out is a workflow that somebody switched off.
  const files = workflows.filter(({ text }) => text.split(/\r\n?|\n/).some((line) => /^\s*[^#\s]/.test(line)));
  const parsed = new Map<string, Workflow>();
  for (const { path, text } of files) {
    const workflow = parseWorkflow(text);
    if (workflow) parsed.set(path, workflow);
  }
  const triggered = causes(parsed, branch);
  return files.flatMap(({ path }) => {
    const workflow = parsed.get(path);
    if (!workflow) return [{ path, reason: "It cannot be read as a workflow, so it may use secrets." }];
    const cause = triggered.get(path);
    const held = cause ? privileges(workflow) : [];
    return held.length > 0 ? [{ path, reason: `It runs ${cause} and uses ${held.join(" and ")}.` }] : [];
  });
}
