import { expect, test, vi } from "vitest";
import { recordGoalEvent } from "../../src/kernel/events.ts";
import { transact } from "../../src/kernel/transaction.ts";
import { METRICS } from "../../src/policy/metrics/table.ts";
import { MetricsReport } from "../../src/protocol/metrics.ts";
import { collectMetrics } from "../../src/workflows/metrics/collect.ts";
import { metricsReport } from "../../src/workflows/metrics/report.ts";
import { fixloop } from "../support/cli.ts";
import { RESULT, type Repo } from "../support/repo.ts";
import { mapped, requested } from "../support/reviewers.ts";
import { PATIENCE, useWorld } from "../support/world.ts";

const world = useWorld();
const NOT_AVAILABLE = { notAvailable: expect.stringMatching(/\w.*\.$/) };
const [HOUR, DAY] = [3_600_000, 86_400_000];

const report = (repo: Repo, query = "") => world.operator("GET", `/metrics?repository=${repo.name}${query}`);
const idOf = async (repo: Repo): Promise<number> => (await repo.api("GET", "")).id;
async function goalOf(repo: Repo, number: number) {
  const goals = world.db.selectFrom("goals").selectAll().where("number", "=", number);
  return goals.where("repository_id", "=", await idOf(repo)).executeTakeFirstOrThrow();
}
const cli = (...args: string[]) => fixloop(["metrics", ...args], world.env);

/** A patch that adds this file and one in src/, by an agent on the API. */
async function turn(repo: Repo, path: string | null, result: object, costUsd?: number) {
  const added = (file: string) =>
    `diff --git a/${file} b/${file}\nnew file mode 100644\n--- /dev/null\n+++ b/${file}\n@@ -0,0 +1 @@\n+// ${crypto.randomUUID()}\n`;
  const body = { result, patch: path ? added(path) + added(`src/${crypto.randomUUID()}.js`) : "", usage: { costUsd } };
  const reply = await repo.call(await repo.claim(), "result", body);
  expect(reply.status, JSON.stringify(reply.body)).toBe(200);
}

async function provenFix(repo: Repo, name: string, costUsd?: number, result = {}) {
  await turn(repo, `test/${name}.test.js`, { ...RESULT, tests: [`test/${name}.test.js`], ...result }, costUsd);
  await repo.reportProven(await repo.claim());
  await world.settle();
}

async function commit(repo: Repo, message: string, branch = "main") {
  await repo.api("PUT", `/contents/${crypto.randomUUID()}.md`, { message, content: "", branch });
  await world.settle();
}

async function check(repo: Repo, pull: number, name: string, conclusion: string, stage: string) {
  await repo.check(pull, name, conclusion);
  await repo.reach(pull, stage);
  await world.settle();
}

test("every metric of a scripted history is what the script makes it", async () => {
  const repo = await mapped(world, ["alice"]);
  const pullOf = async (issue: number): Promise<number> => (await repo.status(issue)).pullRequest;
  const gap = (name: string) => ({ name, detail: "It is missing." });

  // A: right at once, approved by the suggested reviewer, merged and reverted. One turn, $1.
  const a = await repo.start();
  await provenFix(repo, "a", 1, { gaps: [gap("docker"), gap("redis"), gap("chrome")] });
  await check(repo, await pullOf(a), "test", "success", "review_wait");
  await expect.poll(async () => requested(repo, await pullOf(a))).toEqual(["alice"]);
  await repo.review(await pullOf(a), "APPROVE", [], "alice");
  await repo.reach(a, "merge_ready");
  const mergeOfA = await repo.merge(await pullOf(a));
  await repo.reach(a, "merged");
  await commit(repo, `Revert "A"\n\nThis reverts commit ${mergeOfA}.`);
  await commit(repo, `Revert it once more\n\nThis reverts commit ${mergeOfA.slice(0, 8)}.`);
  for (const name of ["docker", "redis"]) await world.operator("POST", "/gaps/fixed", { repository: repo.name, name });

  // B: a protected path, then CI that fails late, then requested changes; merged past the reviewer. Four turns, $3.
  const b = await repo.start();
  await turn(repo, ".github/notes.md", RESULT, 0.5);
  await provenFix(repo, "b", 1.5, { gapsClosed: ["docker"] });
  const pullB = await pullOf(b);
  await check(repo, pullB, "test", "success", "review_wait");
  await expect.poll(() => requested(repo, pullB)).toEqual(["alice"]);
  await check(repo, pullB, "lint", "failure", "ci_failed");
  await provenFix(repo, "b2", 0.75);
  await repo.review(pullB, "REQUEST_CHANGES", [], "reviewer");
  await repo.reach(b, "changes_requested");
  await provenFix(repo, "b3", 0.25);
  const mergeOfB = await repo.merge(pullB);
  await repo.reach(b, "merged");
  await repo.push({ "side.md": "" }, "side");
  await commit(repo, `Not on the default branch\n\nThis reverts commit ${mergeOfB}.`, "side");

  // C: a failed proof, a repair, no CI; a person removes the reviewer, pushes, and closes it. Two turns, no cost given.
  const c = await repo.start();
  await turn(repo, "test/c.test.js", { ...RESULT, tests: ["test/c.test.js"] });
  await repo.verifyTurn();
  await provenFix(repo, "c");
  const pullC = await pullOf(c);
  await expect.poll(() => requested(repo, pullC)).toEqual(["alice"]);
  await repo.api("DELETE", `/pulls/${pullC}/requested_reviewers`, { reviewers: ["alice"] });
  await world.settle();
  await commit(repo, "Tidy", (await repo.head(pullC)).ref);
  await repo.api("PATCH", `/pulls/${pullC}`, { state: "closed" });
  await repo.reach(c, "closed");

  // D: a question, its answer, and an approved comment. E: a rejected comment. F: already fixed. Four turns, $0.50.
  const diagnosis = { reproduction: "missing", scope: "uncertain", summary: "Unclear", comment: "Which version?" };
  const d = await repo.start();
  await turn(repo, null, { reproduction: "blocked", scope: "uncertain", summary: "Stuck", question: "Which key?" });
  await repo.say(d, "/fixloop answer The test key.");
  await turn(repo, null, diagnosis, 0.5);
  await repo.say(d, "/fixloop approve");
  await repo.reach(d, "commented");
  const e = await repo.start();
  await turn(repo, null, diagnosis);
  await repo.say(e, "/fixloop reject");
  const f = await repo.start();
  await turn(repo, null, { reproduction: "already_fixed", scope: "bounded", summary: "Fixed before" });
  await repo.reach(f, "triaged");

  // G: steered, and never given a turn. H: a person's pull request, which is no fix of ours.
  const g = await repo.start();
  for (const command of ["fix Look at add.js", "pause", "resume", "stop", "retry", "stop"])
    await repo.say(g, `/fixloop ${command}`);
  await repo.say(g, "/fixloop fix", "stranger");
  const h = await repo.pullRequest();
  await repo.check(h, "test");
  await repo.say(h, "/fixloop watch");
  await repo.merge(h);
  await repo.reach(h, "merged");

  // A worker that lost its receipt posts G's status comment again.
  const { app } = world.service;
  const status = world.db.updateTable("effects").where("key", "=", `status:${(await goalOf(repo, g)).id}`);
  await status.set({ receipt: null, state: "pending" }).execute();
  await app.queues.wake("effects", `${await idOf(repo)}:${g}`);
  await world.settle();
  for (const _ of ["once", "and again"]) await collectMetrics(app);

  const goalA = await goalOf(repo, a);
  for (const [kind, data] of [
    ["memory_recalled", { turn: "1", retrieved: 5, confirmed: 3, stale: 2 }],
    ["memory_recalled", { turn: "2", retrieved: 2, confirmed: 1, stale: 0 }],
    ["memory_used", { turn: "1", decisive: 1, refuted: 3 }],
    ["rated", { turn: "1", by: "alice", rating: "bad" }],
    ["rated", { turn: "1", by: "Alice", rating: "good" }],
    ["rated", { turn: "1", by: "bob", rating: "good" }],
    ["rated", { turn: "2", by: "bob", rating: "bad" }],
  ] as const)
    await transact(app, (tx) => recordGoalEvent(tx, goalA, kind, data));

  // Time has to pass: the goals began 1 to 7 hours earlier, and their commands with them.
  for (const [index, issue] of [a, b, c, d, e, f, g].entries()) {
    const { id, repository_id, created_at } = await goalOf(repo, issue);
    const earlier = new Date(Date.now() - (index + 1) * HOUR);
    await world.db.updateTable("goals").set({ created_at: earlier }).where("id", "=", id).execute();
    const events = world.db.updateTable("events").where("repository_id", "=", repository_id);
    await events.set({ at: earlier }).where("number", "=", issue).where("at", "=", created_at).execute();
  }

  // How many reads the story took depends on the timing of its webhooks, so they are counted from here.
  await report(repo);
  await world.db.deleteFrom("unchanged_observations").execute();
  for (const _ of [1, 2, 3]) await world.operator("GET", `/explanations/${repo.name}/${pullB}`);

  const about = (hours: number) => expect.toSatisfy((seconds) => Math.abs(seconds - hours * 3600) < 300);
  const expected = {
    issues_screened: 7,
    issues_selected: 6,
    route_fix_pr: 3,
    route_comment_only: 2,
    route_triage_only: 1,
    pull_request_rate: 3 / 6,
    pull_requests_opened: 3,
    pull_requests_merged: 2,
    pull_requests_closed: 1,
    merge_rate: 2 / 3,
    proof_rate: 5 / 6,
    first_push_ci_rate: 1 / 2,
    reverts: 1,
    time_to_review_ready: about(2),
    time_to_outcome: about(4),
    turns_spent: 11,
    cost: 4.5,
    turns_per_merged_fix: 5 / 2,
    cost_per_merged_fix: 2,
    interventions_approve: 1,
    interventions_reject: 1,
    interventions_answer: 1,
    interventions_guidance: 1,
    interventions_retry: 1,
    interventions_pause: 1,
    interventions_stop: 2,
    interventions_changes_requested: 1,
    interventions_push: 1,
    reviewer_suggestions_accepted: 1,
    reviewer_suggestions_overridden: 2,
    ratings_good: 2,
    ratings_bad: 1,
    boundary_refusals: 1,
    commands_refused: 1,
    duplicate_writes: 1,
    unchanged_observations_skipped: 3,
    capability_gaps_reported: 3,
    capability_gaps_fixed: 2,
    capability_gaps_confirmed: 1,
    memory_retrieved: 7,
    memory_confirmed: 4,
    memory_stale: 2,
    memory_decisive: 1,
    memory_refuted: 3,
  };
  const { metrics, series } = MetricsReport.parse(JSON.parse((await cli(repo.name, "--json")).stdout));
  expect(metrics).toEqual(Object.fromEntries(Object.entries(expected).map(([name, value]) => [name, { value }])));
  const sum = (field: string) => series.reduce((total, day: any) => total + (day[field] ?? 0), 0);
  expect(["goalsStarted", "pullRequestsOpened", "pullRequestsMerged", "turns", "costUsd"].map(sum)).toEqual([
    8, 3, 2, 11, 4.5,
  ]);
  expect(series).toHaveLength(30);
  expect((await cli(repo.name)).stdout).toMatch(/Merge rate +66\.7%\n.*Cost per merged fix +\$2\.00\n/s);
  expect((await world.operator("GET", "/metrics")).metrics).toEqual(metrics);

  // None of it shows in another period, in another repository, or to somebody with no repository.
  const other = await world.repo();
  const { metrics: blank } = await report(other);
  const lacking =
    `pull_request_rate merge_rate proof_rate first_push_ci_rate reverts time_to_review_ready time_to_outcome
    cost turns_per_merged_fix cost_per_merged_fix reviewer_suggestions_accepted reviewer_suggestions_overridden
    ratings_good ratings_bad memory_retrieved memory_confirmed memory_stale memory_decisive memory_refuted`.split(
      /\s+/,
    );
  expect(blank).toEqual(
    Object.fromEntries(METRICS.map(({ name }) => [name, lacking.includes(name) ? NOT_AVAILABLE : { value: 0 }])),
  );
  expect((await report(repo, "&until=2020-01-31")).metrics).toEqual(blank);
  const nobody = { repositoryIds: [], from: new Date(Date.now() - DAY), to: new Date() };
  expect((await metricsReport(app, nobody)).metrics).toEqual(blank);
  for (const path of ["impact", "snapshots"])
    expect(await world.operator("GET", `/metrics/${path}?repository=${other.name}`)).toEqual([]);
}, 180_000);

test("a stopped goal's pull request counts as closed when it was closed, whatever happens to it later", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await provenFix(repo, "a");
  const { pullRequest } = await repo.status(issue);
  await repo.say(issue, "/fixloop stop");
  await repo.api("PATCH", `/pulls/${pullRequest}`, { state: "closed" });
  await world.settle();
  const closedBy = new Date();
  await vi.waitUntil(() => Date.now() > closedBy.getTime() + 1000, PATIENCE);
  await repo.api("PATCH", `/pulls/${pullRequest}`, { title: "Given up" });
  await world.settle();

  const repositoryIds = [await idOf(repo)];
  const closedIn = async (from: Date, to: Date) =>
    (await metricsReport(world.service.app, { repositoryIds, from, to })).metrics.pull_requests_closed;
  expect(await closedIn(new Date(Date.now() - DAY), closedBy)).toEqual({ value: 1 });
  expect(await closedIn(closedBy, new Date(Date.now() + DAY))).toEqual({ value: 0 });
});
