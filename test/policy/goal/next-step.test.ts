import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCommands } from "../../../src/policy/commands/parse.ts";
import { nextStep } from "../../../src/policy/goal/next-step.ts";
import { startTracking } from "../../../src/policy/lifecycle/tracking.ts";
import { outcomeOf } from "../../../src/policy/outcome/outcome.ts";
import { statusComment } from "../../../src/policy/wording/status-comment.ts";
import {
  anyPullRequest,
  check,
  dependency,
  EARLIER,
  goalState,
  grant,
  NOW,
  proposal,
  pullRequest,
  SOON,
  task,
} from "../../support/goal-state.ts";

/** A step in one line: its stage, then what it lets run, asks or writes. */
function outline(changes: object) {
  const { stage, run, questions, writes, addTask, cancelTasks } = nextStep(goalState(changes), NOW);
  const asked = questions.map(({ kind, closesBy }) => `${kind}${closesBy ? "!" : "?"}`);
  return [
    stage,
    run?.verdict,
    addTask && `+${addTask}`,
    cancelTasks && `-${cancelTasks}`,
    ...asked,
    ...writes.map(({ intent }) => intent.kind),
  ]
    .filter(Boolean)
    .join(" ");
}

const tasks = [task()];
const verifying = { tasks: [task({ kind: "verify" })], proposal: proposal({ state: "verifying" }) };
const tested = { validation: { test: "npm test" } };
const opened = { pull_request: 2 };

describe("should a task run", () => {
  test.each([
    ["nothing stands in the way", { tasks }, "queued eligible"],
    ["it is leased", { tasks: [task({ state: "leased" })], problems: ["Broken"] }, "working"],
    ["a broken config comes first", { tasks: [task({ attempts: 3 })], problems: ["Broken"] }, "waiting unhealthy"],
    ["two attempts", { tasks: [task({ attempts: 2 })] }, "queued eligible"],
    ["three attempts", { tasks: [task({ attempts: 3 })] }, "needs_decision gated stuck?"],
    ["one turn left", { tasks, goal: { turns_spent: 5 } }, "queued eligible"],
    ["no turn left", { tasks, goal: { turns_spent: 6 } }, "needs_decision gated budget?"],
    ["a renewed budget", { tasks, goal: { turns_spent: 6, budget_from: 6 } }, "queued eligible"],
    ["one stall", { tasks, goal: { stalls: 1 } }, "queued eligible"],
    ["two stalls", { tasks, goal: { stalls: 2 } }, "needs_decision gated stuck?"],
    [
      "every trouble at once asks once",
      { tasks: [task({ attempts: 3 })], goal: { stalls: 2, turns_spent: 6 } },
      "needs_decision gated stuck?",
    ],
    ["backing off", { tasks: [task({ not_before: SOON })] }, "waiting waiting"],
    ["done backing off", { tasks: [task({ not_before: EARLIER })] }, "queued eligible"],
    ["a long outage", { tasks: [task({ outages: 15, attempts: 2 })] }, "queued eligible"],
    ["an outage with no end", { tasks: [task({ outages: 16 })] }, "needs_decision gated stuck?"],
    ["the day's last cent", { tasks, costToday: 49.99 }, "queued eligible"],
    ["the day's money is spent", { tasks, costToday: 50 }, "queued throttled"],
    ["the day's last turn", { tasks, turnsToday: 49 }, "queued eligible"],
    ["the day's budget is spent", { tasks, turnsToday: 50 }, "queued throttled"],
    [
      "verifying is free",
      { ...verifying, config: tested, turnsToday: 50, costToday: 50, goal: { turns_spent: 6 } },
      "verifying eligible",
    ],
    ["there is no test command", verifying, "needs_decision gated validation!"],
    [
      "the config that failed has changed",
      { tasks: [task({ blocker: { kind: "validation", reasons: [], validation: "old" } })] },
      "queued eligible",
    ],
    ["an open dependency", { tasks, dependencies: [dependency(pullRequest("open"))] }, "waiting waiting"],
    ["a merged one", { tasks, dependencies: [dependency(pullRequest("merged"))] }, "queued eligible"],
    ["a closed one", { tasks, dependencies: [dependency(pullRequest("closed"))] }, "needs_decision gated dependency?"],
    [
      "one that the base lacks",
      { tasks, dependencies: [dependency(pullRequest("merged"), { state: "missing" })] },
      "needs_decision gated dependency?",
    ],
    [
      "an issue closed as not planned",
      { tasks, dependencies: [dependency({ kind: "issue", state: "closed" })] },
      "needs_decision gated dependency?",
    ],
    [
      "an issue reopened after it was met",
      { tasks, dependencies: [dependency({ kind: "issue", state: "open" }, { state: "met" })] },
      "queued eligible",
    ],
  ])("%s", (_, changes, expected) => expect(outline(changes)).toBe(expected));

  test("a throttled goal is due at the next UTC midnight", () => {
    expect(nextStep(goalState({ tasks, turnsToday: 50 }), NOW).dueAt).toEqual(new Date("2030-05-06T00:00:00Z"));
  });
});

describe("may a proposal be published", () => {
  const ready = { proposal: proposal() };
  const exposed = { proposal: proposal({ privileged_workflows: ["ci.yml"] }), goal: { saw_outsider_text: true } };
  const approved = (action: string, subject = "proposal") => [grant(action, { subject }), grant("pull_request")];
  const draft = { proposal: proposal({ change: null }) };
  test.each([
    ["the command's grants", ready, "working push"],
    ["other tasks wait for it", { ...ready, tasks }, "working push"],
    ["once pushed", { proposal: proposal({ state: "pushed" }) }, "working pull_request"],
    ["no grants", { ...ready, grants: [] }, "needs_decision push? pull_request?"],
    [
      "an expired grant",
      { ...ready, grants: [grant("push", { expires_at: EARLIER }), grant("pull_request")] },
      "needs_decision push?",
    ],
    [
      "ask, although the command granted it",
      { ...ready, config: { authority: { push: "ask" } } },
      "needs_decision push?",
    ],
    ["ask, approved", { ...ready, config: { authority: { push: "ask" } }, grants: approved("push") }, "working push"],
    [
      "ask, another patch approved",
      { ...ready, config: { authority: { push: "ask" } }, grants: approved("push", "other") },
      "needs_decision push?",
    ],
    [
      "deny, although approved",
      { ...ready, config: { authority: { push: "deny" } }, grants: approved("push") },
      "needs_decision push!",
    ],
    [
      "no push without the pull request",
      { ...ready, config: { authority: { pull_request: "ask" } } },
      "needs_decision pull_request?",
    ],
    ["a broken config", { ...ready, problems: ["Broken"] }, "waiting"],
    ["privileged CI after an outsider's text", exposed, "needs_decision privileged_ci?"],
    ["privileged CI without it", { ...exposed, goal: {} }, "working push"],
    ["privileged CI, not the first push", { ...exposed, goal: { ...exposed.goal, ...opened } }, "working push"],
    ["a refused write", { ...ready, effects: [{ key: "push:proposal", state: "failed" }] }, "needs_decision stuck?"],
    ["a comment", draft, "needs_decision comment?"],
    ["an approved comment", { ...draft, grants: approved("comment") }, "working comment"],
    ["a denied comment", { ...draft, config: { authority: { comment: "deny" } } }, "triaged"],
  ])("%s", (_, changes, expected) => expect(outline(changes)).toBe(expected));
});

describe("does the goal end", () => {
  const completed = { kind: "issue", state: "completed" };
  test.each([
    ["the issue closes first", { tasks, issue: completed }, "closed"],
    [
      "the merge's closing of the issue is seen first",
      { goal: opened, issue: completed, pullRequest: pullRequest("open") },
      "review_wait",
    ],
    [
      "merged during a follow-up",
      { goal: opened, tasks: [task({ state: "leased" })], pullRequest: pullRequest("merged") },
      "merged",
    ],
    ["closed unmerged", { goal: opened, pullRequest: pullRequest("closed") }, "closed"],
  ])("%s", (_, changes, expected) => expect(outline(changes)).toBe(expected));
});

describe("what an open pull request leads to", () => {
  const failing = { checks: [check("test", "failed")] };
  const flaky = { checks: [check("test", "failed", { cause: "flake", workflowRun: 5 })] };
  const tracked = (tracking: object = {}) => ({
    ...startTracking("head", EARLIER),
    pushed: { commit: "head", threads: [] },
    ...tracking,
  });
  const on = (facts: object, goal: object = {}, rest: object = {}) => ({
    goal: { ...opened, tracking: tracked(), acceptance: { tests: ["test/a.js"] }, ...goal },
    pullRequest: pullRequest("open", facts),
    ...rest,
  });
  const automatic = { tasks: [task({ kind: "follow_up", evidence: [] })] };
  const answered = { tracking: tracked({ addressedReviews: ["r"], pushed: { commit: "head", threads: [7] } }) };
  const reviewed = { reviews: [{ id: "r", author: "ann", verdict: "changes_requested" }] };
  const allGrants = ["push", "pull_request", "review_request"].map((action) => grant(action));
  test.each([
    ["a failure", on(failing), "ci_failed +follow_up"],
    ["its task", on(failing, {}, automatic), "ci_failed eligible"],
    ["its task, once the check is green", on({}, {}, automatic), "review_wait -task"],
    ["a task that a person asked for", on({}, {}, { tasks }), "queued eligible"],
    ["a failure in a fork", on({ ...failing, fork: true }), "needs_decision unpushable!"],
    [
      "a failure with pushes denied",
      on(failing, {}, { config: { authority: { push: "deny" } } }),
      "needs_decision unpushable!",
    ],
    [
      "its gated task, while a further check reports",
      on(
        { checks: [check("test", "failed", { at: NOW.toISOString() }), check("late", "pending")] },
        {},
        { tasks: [task({ kind: "follow_up", evidence: [], attempts: 3 })] },
      ),
      "needs_decision gated stuck?",
    ],
    [
      "a turn that is owed again",
      on({ checks: [] }, { tracking: tracked({ redo: true }) }, automatic),
      "queued eligible",
    ],
    ["but not on a green head", on({}, { tracking: tracked({ redo: true }) }, automatic), "review_wait -task"],
    [
      "a rejected update",
      on({ mergeState: "behind" }, {}, { rejectedGates: [{ kind: "push", subject: "update_branch:goal:head" }] }),
      "waiting",
    ],
    ["a flake", on(flaky), "ci_pending rerun"],
    ["being behind", on({ mergeState: "behind" }), "ci_pending update_branch"],
    ["being behind, on a person's branch", on({ mergeState: "behind" }, { number: 2 }), "needs_decision push?"],
    ["somebody else's head", on({ head: "theirs" }), "review_wait +verify"],
    ["one that fails CI anyway", on({ ...failing, head: "theirs" }), "ci_failed +follow_up"],
    [
      "one that broke the test",
      on({ head: "theirs" }, { tracking: tracked({ foreignHead: { head: "theirs", failure: "It fails." } }) }),
      "needs_decision unproven?",
    ],
    [
      "a review that we have answered",
      on(reviewed, answered, { grants: allGrants }),
      "review_wait thread_reply review_request",
    ],
    [
      "the same, with requests denied",
      on(reviewed, answered, { config: { authority: { review_request: "deny" } } }),
      "review_wait thread_reply",
    ],
    [
      "the same, with requests asked about",
      on(reviewed, answered, { config: { authority: { review_request: "ask" } } }),
      "needs_decision review_request? thread_reply",
    ],
  ])("%s", (_, changes, expected) => expect(outline(changes)).toBe(expected));
});

test("every open goal has a task, a lease, a gate, a condition or a monitor, and writes only under grants", () => {
  const setting = fc.constantFrom("allow", "ask", "deny");
  const actions = ["push", "pull_request", "comment", "privileged_ci", "review_request"];
  const states = fc.record({
    goal: fc.record({ turns_spent: fc.nat(7), stalls: fc.nat(2), saw_outsider_text: fc.boolean() }),
    config: fc.record({ authority: fc.record(Object.fromEntries(actions.map((action) => [action, setting]))) }),
    problems: fc.constantFrom([], [], [], ["Broken"]),
    tasks: fc.array(
      fc
        .record({
          id: fc.uuid(),
          attempts: fc.nat(3),
          not_before: fc.constantFrom(null, SOON),
          evidence: fc.constantFrom([], [{ kind: "guidance" }]),
        })
        .map(task),
      { maxLength: 2 },
    ),
    proposal: fc.constantFrom(
      undefined,
      undefined,
      proposal(),
      proposal({ change: null }),
      proposal({ privileged_workflows: ["ci.yml"] }),
    ),
    grants: fc.subarray(actions.flatMap((action) => [grant(action), grant(action, { subject: "proposal" })])),
    dependencies: fc.subarray(["open", "merged", "closed"].map((state) => dependency(pullRequest(state)))),
    turnsToday: fc.constantFrom(0, 50),
    pullRequest: fc.option(anyPullRequest, { freq: 2 }),
  });
  const NEEDS: any = { update_branch: "push", rerun: "push", thread_reply: "pull_request" };
  const property = fc.property(states, ({ goal, ...changes }) => {
    const state = goalState({
      ...changes,
      goal: { ...goal, pull_request: changes.pullRequest && 2, acceptance: { tests: ["a"] } },
    });
    let step = nextStep(state, NOW);
    // Changes to the tasks must come to rest.
    for (let round = 0; step.addTask || step.cancelTasks; round++) {
      expect(round).toBeLessThan(3);
      const added = step.addTask ? [task({ id: "added", kind: step.addTask, evidence: [] })] : [];
      state.tasks = [...state.tasks.filter(({ id }) => !step.cancelTasks?.includes(id)), ...added];
      step = nextStep(state, NOW);
    }
    const moves =
      step.writes.length > 0 ||
      step.questions.length > 0 ||
      step.run?.verdict === "eligible" ||
      step.dueAt !== undefined;
    const waitsForCondition =
      step.run?.verdict === "waiting" && state.dependencies.some(({ facts }) => facts.state === "open");
    const monitored =
      changes.problems.length > 0 || (state.pullRequest !== null && state.tasks.length === 0 && !state.proposal);
    expect(step.ending !== undefined || moves || waitsForCondition || monitored).toBe(true);
    expect(step.reasons.length + step.questions.length).toBeGreaterThan(0);
    expect(parseCommands(statusComment(outcomeOf(state, step), state.proposal))).toEqual([]);
    for (const { intent, grantIds } of step.writes) {
      const action = NEEDS[intent.kind] ?? intent.kind;
      expect((state.repository.config.authority as any)[action]).not.toBe("deny");
      expect(grantIds).toContain(`grant-${action}`);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
