import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toCsv } from "../../../src/policy/metrics/csv.ts";
import { formatValue } from "../../../src/policy/metrics/format.ts";
import { impactOf } from "../../../src/policy/metrics/impact.ts";
import { dayOf, periodOf } from "../../../src/policy/metrics/period.ts";
import { firstPushVerdict, revertsIn } from "../../../src/policy/metrics/signs.ts";
import { METRICS } from "../../../src/policy/metrics/table.ts";

test("the manual defines every metric as the table does", () => {
  const page = readFileSync("docs/metrics.md", "utf8").replace(/ {2,}/g, " ");
  const rows = METRICS.map(({ name, unit, definition }) => `| \`${name}\` | ${unit} | ${definition} |`);
  expect(rows.filter((row) => !page.includes(row))).toEqual([]);
});

test.each([
  ["plain", "plain"],
  ['a "b", c', '"a ""b"", c"'],
  ["=1+1", "'=1+1"],
  ["  @SUM(A1)", "'  @SUM(A1)"],
  ["-org/repo", "'-org/repo"],
  ["＝1", "'＝1"],
  ["\t1", `"'\t1"`],
  [-2.5, "-2.5"],
  [0, "0"],
  [null, ""],
])("the cell %j is written as %j", (cell, written) => {
  expect(toCsv(["a", "b"], [{ a: cell, b: 1 }])).toBe(`a,b\r\n${written},1\r\n`);
});

test("any text is read back as one cell, and never as a formula", () => {
  const text = fc.string({ unit: fc.constantFrom(...'a=+-@",; \t\r\n') });
  const property = fc.property(text, (cell) => {
    const [, quoted, bare] = /^a\r\n(?:"((?:[^"]|"")*)"|([^",\r\n]*))\r\n$/.exec(toCsv(["a"], [{ a: cell }])) ?? [];
    const read = quoted?.replaceAll('""', '"') ?? bare;
    expect([cell, `'${cell}`]).toContain(read);
    expect(read).not.toMatch(/^\s*[=+\-@]/);
  });
  fc.assert(property, { seed: 7 });
});

test.each([
  [12345, "count", false, "12,345"],
  [2 / 3, "rate", false, "66.7%"],
  [0.25, "rate", true, "+25%"],
  [42, "seconds", false, "42 s"],
  [-5400, "seconds", true, "-1.5 h"],
  [1.4, "dollars", false, "$1.40"],
  [0, "turns", true, "0"],
] as const)("%d as %s", (value, unit, change, shown) => {
  expect(formatValue(value, unit, { change })).toBe(shown);
});

test.each([
  [{}, "2026-03-02 2026-04-01"],
  [{ days: 1 }, "2026-03-31 2026-04-01"],
  [{ since: "2026-02-01", until: "2026-02-28" }, "2026-02-01 2026-03-01"],
  [{ days: 7, until: "2026-01-03" }, "2025-12-28 2026-01-04"],
  [{ since: "2026-04-01" }, "after today"],
  [{ since: "2026-03-01", days: 3 }, "not both"],
  [{ since: "2001-01-01" }, "longer than"],
  [{ until: "9999-12-31" }, "ten years ahead"],
])("the period of %j", (query, expected) => {
  const period = periodOf(query, new Date("2026-03-31T23:59:59Z"));
  expect("problem" in period ? period.problem : `${dayOf(period.from)} ${dayOf(period.to)}`).toContain(expected);
});

test.each([
  ['Revert "Fix"\r\n\r\nThis reverts commit 0123abc, reversing\r\n', { commits: ["0123abc"], pullRequests: [] }],
  ["Merge pull request #9 from acme/revert-7-fixloop/3\n\nUndo", { commits: [], pullRequests: [7] }],
  ['Revert "Fix add (#7)" (#9)', { commits: [], pullRequests: [7] }],
  ['Revert "Merge pull request #7 from acme/fixloop/3"', { commits: [], pullRequests: [7] }],
  ["Undo (#9)\n\nReverts Acme/App#7", { commits: [], pullRequests: [7] }],
  ["Undo\n\nReverts acme/other#7", undefined],
  ["Fix add (#7)\n\nWe may revert #6. This reverts commit 0123abc in spirit.", undefined],
])("what %j reverts", (message, reverts) => {
  expect(revertsIn([message], "acme/app")).toEqual(reverts);
});

const check = (name: string, state: string, cause: string | null = null) => ({ key: name, name, state, cause });

test.each([
  ["green", { checks: [check("test", "passed")] }, "passed"],
  ["only our own check", { checks: [check("Fixloop proof", "passed")] }, undefined],
  ["still running", { checks: [check("test", "passed"), check("lint", "pending")] }, undefined],
  ["a required check is absent", { checks: [check("test", "passed")], requiredChecks: ["lint"] }, undefined],
  ["not all were read", { checks: [check("test", "passed")], complete: false }, undefined],
  ["one failure", { checks: [check("test", "pending"), check("lint", "failed", "code")] }, "failed"],
  ["billing", { checks: [check("test", "failed", "billing")] }, undefined],
  ["a red base", { checks: [check("test", "failed", "code")], baseChecks: [check("test", "failed")] }, undefined],
  ["a later head", { checks: [check("test", "passed")], head: "second" }, undefined],
])("a first push's verdict: %s", (_, changes, verdict) => {
  const facts: any = { head: "first", complete: true, requiredChecks: [], baseChecks: [], ...changes };
  expect(firstPushVerdict(facts, { pushed: { commit: "first", over: null } } as any)).toBe(verdict);
});

test("impact sets each month against the one before, from the first in which anything happened", () => {
  const tallies: Record<string, object> = { "2025-12": { merged: 1, closed: 9 }, "2026-01": { merged: 3, closed: 7 } };
  const months = ["2025-11", "2025-12", "2026-01", "2026-02"].map((month) => new Date(month));
  const rows = impactOf({ tallyOf: (month) => tallies[month], snapshots: [] }, months);
  expect(rows.filter(({ metric }) => metric === "merge_rate")).toMatchObject([
    { month: "2026-02", baseline: 0.3, current: null, change: null, notAvailable: expect.any(String) },
    { month: "2026-01", baseline: 0.1, current: 0.3, change: 0.2, notAvailable: null },
    { month: "2025-12", baseline: null, current: 0.1, change: null },
  ]);
});

test("a missed snapshot on the first loses no flow, and a month that was seen only in part gives none", () => {
  const taken = { "2026-01-25": 10, "2026-01-31": 12, "2026-02-02": 15, "2026-03-01": 20 };
  const snapshots = Object.entries(taken).map(([day, openIssues]): any => ({
    day,
    totals: { openIssues, closedIssues: 0 },
  }));
  const months = ["2025-12", "2026-01", "2026-02"].map((month) => new Date(month));
  const rows = impactOf({ tallyOf: () => undefined, snapshots }, months);
  expect(rows.filter(({ metric }) => metric === "repository_issues_opened")).toMatchObject([
    { month: "2026-02", baseline: null, current: 8 },
    { month: "2026-01", current: null },
  ]);
  expect(rows.filter(({ metric }) => metric === "issues_selected").map(({ baseline }) => baseline)).toEqual([0, null]);
});
