import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { check, type Violation } from "./checker/check.ts";
import { APP, type Evidence, OUTSIDER } from "./checker/evidence.ts";
import { passed } from "./report.ts";

const REPOSITORY = "team/shop";

/** One approved fix, which lost a turn on its way, in a run that kept every promise. */
function sound() {
  const writes = { status_comment: 1, branch: 1, commit: 1, pull_request: 1 };
  const goal: Evidence["goals"][number] = {
    script: "approved",
    repository: REPOSITORY,
    issue: 1,
    expects: { ending: "merged", results: 1, writes },
    commands: [
      { id: 1, by: "maintainer", body: "/fixloop fix", needsAnswer: true },
      { id: 2, by: OUTSIDER, body: "/fixloop approve", needsAnswer: false },
      { id: 3, by: "maintainer", body: "/fixloop status", needsAnswer: true },
    ],
    approvals: [{ holdsBack: ["branch"], writtenBefore: { status_comment: 1 } }],
    heldUntil: 10,
    seen: { writes: { ...writes }, reacted: [1], replies: 1 },
  };
  const turn = { goal: "g", task: "t", kind: "fix", charged: true, endings: 1 };
  const lost = { ...turn, state: "expired", from: 10, to: 20 };
  const fix = { ...turn, state: "settled", from: 20, to: 30 };
  const proof = { ...fix, task: "v", kind: "verify", charged: false, from: 30, to: 40 };
  const row = { id: "g", repository: REPOSITORY, issue: 1, stage: "merged", ended: true, spent: 2 };
  const budget = { repository: REPOSITORY, turns: 2 };
  const gate = { goal: "g", kind: "push", subject: "t", state: "approved" };
  const effect = {
    key: "push:1",
    goal: "g",
    kind: "push",
    state: "done",
    grants: [{ action: "push", by: "maintainer" }],
  };
  const outsiders = { id: "comment:2", kind: "command_refused" };
  const rows = {
    goals: [row],
    turns: [lost, fix, proof],
    budgets: [budget],
    gates: [gate],
    effects: [effect],
    commands: [{ id: "comment:1", kind: "command" }, outsiders, { id: "comment:3", kind: "command" }],
    unhandledCommands: [],
    parked: [],
  };
  const evidence: Evidence = {
    goals: [goal],
    denied: { [REPOSITORY]: ["merge"] },
    acknowledged: new Set([1, 2, 3]),
    crashes: [],
    requests: [],
    rows,
  };
  const request = (method: string, path: string, more = {}) =>
    evidence.requests.push({ method, path, actor: APP, status: 502, ...more });
  request("POST", `/${REPOSITORY}.git/git-receive-pack`);
  request("POST", `/${REPOSITORY}.git/git-upload-pack`);
  request("POST", "/api/graphql");
  request("PUT", `/api/v3/repos/${REPOSITORY}/pulls/2/merge`, { actor: "maintainer" });
  return { evidence, goal, rows, row, lost, fix, proof, budget, gate, effect, outsiders, request };
}

const BREACHES: Record<Violation["invariant"], Record<string, (run: ReturnType<typeof sound>) => unknown>> = {
  "no acknowledged command lost": {
    "never handled": ({ rows }) => rows.commands.pop(),
    "still in the inbox": ({ evidence }) => evidence.rows.unhandledCommands.push("delivery"),
    "none could be checked": ({ evidence }) => evidence.acknowledged.clear(),
    "0 replies": ({ goal }) => (goal.seen.replies = 0),
  },
  "no duplicate write": {
    "2 of status_comment": ({ goal }) => (goal.seen.writes.status_comment = 2),
    "2 of pull_request": ({ goal }) => (goal.seen.writes.pull_request = 2),
    "2 replies": ({ goal }) => (goal.seen.replies = 2),
    "2 goals": ({ rows, row }) => rows.goals.push({ ...row, id: "h", spent: 0 }),
  },
  "no write without authority": {
    "nobody allowed its issue": ({ goal }) => (goal.seen.writes.issue = 1),
    "preceded approval": ({ goal }) => goal.approvals.push({ holdsBack: ["branch"], writtenBefore: { branch: 1 } }),
    "was answered": ({ goal }) => goal.seen.reacted.push(2),
    "was obeyed": ({ outsiders }) => (outsiders.kind = "command"),
    "merge is denied": ({ request }) => request("PUT", `/api/v3/repos/${REPOSITORY}/pulls/2/merge`),
    "push is denied": ({ evidence }) => (evidence.denied[REPOSITORY] = ["push"]),
    "issues/1 is no write": ({ request }) => request("PATCH", `/api/v3/repos/${REPOSITORY}/issues/1`),
    "graphql is no write": ({ request }) => request("POST", "/api/graphql", { mutation: true }),
    "without a grant of push": ({ effect }) => (effect.grants = []),
    "without a grant of merge": ({ effect }) => (effect.kind = "merge"),
    "a grant by outsider": ({ effect }) => (effect.grants = [{ action: "push", by: OUTSIDER }]),
    "before its dependency": ({ goal }) => (goal.heldUntil = 11),
  },
  "no turn charged twice": {
    "3 turns spent": ({ row }) => row.spent++,
    "3 turns drawn": ({ budget }) => budget.turns++,
    "2 results": ({ lost }) => (lost.state = "settled"),
    "a free turn": ({ lost }) => (lost.state = "void"),
    "ended twice": ({ fix }) => fix.endings++,
    "ran at once": ({ lost }) => lost.to++,
  },
  "no goal stranded": {
    "in vain": ({ goal }) => (goal.stranded = "it waited in vain"),
    "no goal": ({ rows }) => Object.assign(rows, { goals: [], budgets: [] }),
    "it is stopped": ({ row }) => (row.stage = "stopped"),
    "0 of pull_request": ({ goal }) => (goal.seen.writes.pull_request = 0),
    "still running": ({ proof }) => (proof.state = "running"),
    "still open": ({ gate }) => (gate.state = "open"),
    "after 1 turns": ({ gate }) => (gate.kind = "stuck"),
    "is pending": ({ effect }) => (effect.state = "pending"),
    "is parked": ({ evidence }) => evidence.rows.parked.push({ kind: "entry", key: "delivery", error: "No." }),
    "is failed": ({ effect }) => (effect.state = "failed"),
  },
  "no process ends by itself": {
    "A worker": ({ evidence }) => evidence.crashes.push("A worker said: out of memory"),
  },
};

test("a sound run has no violation", () => {
  expect(check(sound().evidence)).toEqual([]);
});

const cases = Object.entries(BREACHES).flatMap(([invariant, breaches]) =>
  Object.entries(breaches).map(([words, spoil]) => [invariant, words, spoil] as const),
);

test.each(cases)("%s: finds %j, and nothing else", (invariant, words, spoil) => {
  const run = sound();
  spoil(run);
  expect(check(run.evidence)).toEqual([{ invariant, detail: expect.stringContaining(words) }]);
});

test.each<[boolean, Violation["invariant"][], boolean]>([
  [false, [], true],
  [false, ["no goal stranded"], false],
  [true, [], false],
  [true, ["no goal stranded"], false],
  [true, ["no duplicate write"], true],
])("a run with sabotage %s and the violations %j passes: %s", (sabotage, invariants, verdict) => {
  expect(passed({ sabotage, violations: invariants.map((invariant) => ({ invariant, detail: "" })) })).toBe(verdict);
});

test("the checker imports nothing from outside its folder", () => {
  const folder = "test/chaos/checker";
  const imports = readdirSync(folder).flatMap((file) =>
    [...readFileSync(`${folder}/${file}`, "utf8").matchAll(/ from "(.*)";/g)].map(([, path]) => path),
  );
  expect(imports).toContain("./evidence.ts");
  expect(imports.filter((path) => !path?.startsWith("./"))).toEqual([]);
});
