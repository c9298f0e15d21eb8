import fc from "fast-check";
import { CHECK_TIMERS } from "../../src/platform/settings.ts";
import { DEFAULT_CONFIG } from "../../src/policy/config-file.ts";
import type { GoalState } from "../../src/policy/goal/state.ts";
import { Config } from "../../src/protocol/config.ts";

// Healthy rows, for tables of cases that change one thing each.

export const NOW = new Date("2030-05-05T12:00:00Z");
export const SOON = new Date("2030-05-05T12:01:00Z");
export const EARLIER = new Date("2030-05-05T11:00:00Z");

export const task = (changes: object = {}): any => ({
  id: "task",
  kind: "fix",
  state: "waiting",
  attempts: 0,
  outages: 0,
  evidence: [{ kind: "guidance" }],
  blocker: null,
  not_before: null,
  ...changes,
});

export const CHANGE = {
  tree: "t".repeat(40),
  files: ["src/a.js", "test/a.js"],
  tests: ["test/a.js"],
  testFiles: ["test/a.js"],
  deletedFiles: [],
};

export const proposal = (changes: object = {}): any => ({
  id: "proposal",
  state: "ready",
  revision: "head",
  change: CHANGE,
  result: { summary: "Fix it" },
  privileged_workflows: [],
  ...changes,
});

export const grant = (action: string, changes: object = {}): any => ({
  id: `grant-${action}`,
  action,
  subject: null,
  expires_at: SOON,
  ...changes,
});

export const check = (name: string, state: string, changes: object = {}): any => ({
  id: name,
  key: name,
  name,
  state,
  required: false,
  at: EARLIER.toISOString(),
  runId: 1,
  workflowRun: null,
  cause: state === "failed" ? "code" : null,
  ...changes,
});

export const pullRequest = (state: string, changes: object = {}): any => ({
  kind: "pull_request",
  state,
  baseBranch: "main",
  closes: [1],
  updatedAt: EARLIER.toISOString(),
  head: "head",
  branchHead: "head",
  branch: "fixloop/x",
  fork: false,
  draft: false,
  inMergeQueue: false,
  mergeState: "clean",
  reviewDecision: null,
  checks: [check("test", "passed")],
  requiredChecks: [],
  baseChecks: [],
  reviews: [],
  threads: { total: 0, unresolved: 0 },
  requestedReviewers: [],
  complete: true,
  ...changes,
});

export const dependency = (facts: object, changes: object = {}): any => ({
  repository: { id: 1, full_name: "acme/app", private: false, default_branch: "main", access: "ok" },
  number: 7,
  state: "pending",
  facts,
  ...changes,
});

export const issue = (evidence: object = {}): any => ({
  kind: "issue",
  state: "open",
  blockedBy: [],
  evidence: {
    complete: true,
    text: "text",
    outsiderEditAt: null,
    reopenedAt: null,
    pullRequests: [],
    comments: [],
    ...evidence,
  },
});

export function goalState({ goal = {}, config, problems = [], ...rest }: any = {}): GoalState {
  return {
    goal: {
      id: "goal",
      number: 1,
      pull_request: null,
      tracking: null,
      acceptance: null,
      ending: null,
      saw_outsider_text: false,
      turns_spent: 0,
      budget_from: 0,
      stalls: 0,
      setbacks: [],
      requested_by: "ann",
      source: "command",
      mode: "fix",
      rulings: {},
      paused_by: null,
      ...goal,
    },
    repository: {
      id: 1,
      full_name: "acme/app",
      private: false,
      access: "ok",
      default_branch: "main",
      config: config ? Config.parse(config) : DEFAULT_CONFIG,
      config_problems: problems,
    },
    issue: issue(),
    ceiling: {},
    pause: null,
    defects: [],
    pullRequest: null,
    dependencies: [],
    tasks: [],
    proposal: undefined,
    published: [],
    openGates: [],
    rejectedGates: [],
    checkHints: [],
    timers: CHECK_TIMERS,
    grants: [grant("push"), grant("pull_request")],
    effects: [],
    turnsToday: 0,
    costToday: 0,
    ...rest,
  };
}

const anyCheck = (name: string) =>
  fc
    .record({
      state: fc.constantFrom("pending", "passed", "passed", "failed", "cancelled"),
      cause: fc.constantFrom("code", "flake", "billing"),
      required: fc.boolean(),
    })
    .map(({ state, cause, required }) =>
      check(name, state, { required, workflowRun: 1, cause: state === "failed" ? cause : null }),
    );

/** An open pull request in any condition. */
export const anyPullRequest = fc
  .record({
    head: fc.constantFrom("one", "two"),
    draft: fc.constantFrom(false, false, false, true),
    fork: fc.constantFrom(false, false, false, true),
    mergeState: fc.constantFrom("clean", "clean", "dirty", "behind", "blocked", "unknown"),
    checks: fc.tuple(anyCheck("lint"), anyCheck("test")).chain((checks) => fc.subarray(checks)),
    reviews: fc.subarray([
      { id: "r1", author: "ann", verdict: "changes_requested", onHead: false },
      { id: "r2", author: "bo", verdict: "approved", onHead: true },
    ]),
    threads: fc.constantFrom({ total: 0, unresolved: 0 }, { total: 2, unresolved: 1 }, { total: 2, unresolved: 0 }),
    complete: fc.constantFrom(true, true, true, false),
  })
  .map((facts) => pullRequest("open", facts));
