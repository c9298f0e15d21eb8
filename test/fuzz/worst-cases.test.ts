import { expect, test } from "vitest";
import { MAX_LOG_LINES, readSteps } from "../../src/policy/ci/log-lines.ts";
import { privilegedWorkflows } from "../../src/policy/patch/privileged-ci.ts";
import { changesRunnerSettings } from "../../src/policy/patch/runner-settings.ts";
import { filterIncludes } from "../../src/policy/patch/workflow-filters.ts";
import { MatchingTooCostly } from "../../src/policy/reviewers/budget.ts";
import { MAX_OWNER_RULES, parseCodeowners } from "../../src/policy/reviewers/codeowners.ts";
import { changed } from "../policy/patch/changed.ts";

// Work that is worse than linear would not end on these inputs within a test's time, or would run out of memory.

test("a branch filter that is full of wildcards", () => {
  expect(filterIncludes([`${"*a".repeat(100)}b`], "a".repeat(200))).toBe(false);
});

test("a workflow that is full of expressions which are left open", () => {
  const text = `on: push\na: |\n  ${"${{".repeat(170_000)} secrets.KEY '`;
  expect(privilegedWorkflows([{ path: "ci.yml", text }], "fix")).toMatchObject([
    { reason: expect.stringContaining("uses secrets") },
  ]);
});

test("a manifest on one line that is both deep and wide", () => {
  const bulk = `${"[".repeat(1000)}${"1,".repeat(300_000)}1${"]".repeat(1000)}`;
  const manifest = (script: string) => changed("package.json", `+{"bulk":${bulk},"scripts":{"${script}":"true"}}`);
  expect(changesRunnerSettings(manifest("check"), ["npm run check"])).toBe(true);
  expect(changesRunnerSettings(manifest("build"), ["npm run check"])).toBe(false);
});

test("a rule of a Makefile with many targets and many lines", () => {
  const makefile = changed("Makefile", `+${"a ".repeat(200_000)}test:`, ...Array(20_000).fill("+\ttrue"));
  expect(changesRunnerSettings(makefile, [])).toBe(true);
});

test("CODEOWNERS and a log that are all short lines", () => {
  expect(() => parseCodeowners("*\n".repeat(MAX_OWNER_RULES + 1))).toThrow(MatchingTooCostly);
  expect(readSteps(`first\n${"a\n".repeat(MAX_LOG_LINES - 1)}last`).flat()).toHaveLength(MAX_LOG_LINES);
});
