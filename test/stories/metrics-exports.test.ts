import { expect, test } from "vitest";
import { monthOf, monthStart } from "../../src/policy/metrics/period.ts";
import { collectMetrics } from "../../src/workflows/metrics/collect.ts";
import { fixloop } from "../support/cli.ts";
import type { Repo } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();
const NOT_AVAILABLE = { notAvailable: expect.any(String) };

const report = (repo: Repo) => world.operator("GET", `/metrics?repository=${repo.name}`);
const cli = (...args: string[]) => fixloop(["metrics", ...args], world.env);

test("an unchanged observation is counted without a write, and a stopped goal's merge still counts", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await repo.fix();
  const { pullRequest: pull } = await repo.reach(issue, "review_wait");
  await world.settle();
  const skipped = async () => (await report(repo)).metrics.unchanged_observations_skipped.value;
  const rows = () => Promise.all([saved("unchanged_observations"), saved("events")]);
  const saved = (table: "unchanged_observations" | "events") => world.db.selectFrom(table).selectAll().execute();
  const [count, before] = [await skipped(), await rows()];
  for (const _ of [1, 2, 3]) await world.operator("GET", `/explanations/${repo.name}/${pull}`);
  expect(await rows()).toEqual(before);
  expect(await skipped()).toBe(count + 3);

  await repo.say(issue, "/fixloop stop");
  expect((await report(repo)).metrics.merge_rate).toEqual(NOT_AVAILABLE);
  await repo.merge(pull);
  await world.settle();
  expect((await report(repo)).metrics).toMatchObject({ merge_rate: { value: 1 }, cost_per_merged_fix: NOT_AVAILABLE });
  await repo.api("PUT", "/contents/undo.md", { message: `Revert "Add in add (#${pull})"`, content: "" });
  await world.settle();
  expect((await report(repo)).metrics.reverts).toEqual({ value: 1 });
});

test("a status comment that replaces a deleted one is no duplicate", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  const comments = await repo.api("GET", `/issues/${issue}/comments`);
  await repo.api("DELETE", `/issues/comments/${comments.find(({ user }: any) => user.type === "Bot").id}`);
  await world.settle();
  await repo.say(issue, "/fixloop stop");
  await repo.statusComment(issue);
  await collectMetrics(world.service.app);
  expect((await report(repo)).metrics.duplicate_writes).toEqual({ value: 0 });
});

test("a snapshot costs one point a day, survives a failure, and feeds the monthly impact", async () => {
  const { app } = world.service;
  await collectMetrics(app);
  const repo = await world.repo();
  const { id } = await repo.api("GET", "");
  await repo.start();
  const totals = { openIssues: 9, closedIssues: 0, openPullRequests: 0, closedPullRequests: 0, mergedPullRequests: 0 };
  const ancient = { repository_id: id, day: "2020-01-01", totals };
  await world.db.insertInto("repository_snapshots").values(ancient).execute();
  const now = new Date();
  const collectOn = (time: Date) => collectMetrics({ ...app, clock: () => time });
  const listed = () => world.operator("GET", `/metrics/snapshots?repository=${repo.name}&days=3660`);

  await world.control("/faults/requests", { path: "graphql$", status: 502, count: "always" });
  await collectOn(monthStart(now, -2));
  await world.control("/faults", {}, "DELETE");
  expect(await listed()).toEqual([]);
  await collectOn(monthStart(now, -2));
  await Promise.all([repo.issue(), repo.issue()]);
  await collectOn(monthStart(now, -1));
  await repo.api("PATCH", `/issues/${await repo.issue()}`, { state: "closed" });
  await repo.merge(await repo.pullRequest());
  await repo.pullRequest({ "other.md": "" });
  await world.settle();
  const before = (await world.requests()).length;
  await collectOn(monthStart(now));
  const requests = (await world.requests()).slice(before);
  expect(requests.at(-1)).toMatchObject({ cost: 1 });
  await collectOn(monthStart(now));
  expect((await world.requests()).slice(before)).toEqual(requests);

  expect(await listed()).toMatchObject([
    { openIssues: 1, previousDay: null, issuesOpened: null },
    { openIssues: 3, issuesOpened: 2, issuesClosed: 0 },
    {
      openIssues: 3,
      issuesOpened: 1,
      issuesClosed: 1,
      openPullRequests: 1,
      pullRequestsOpened: 2,
      pullRequestsMerged: 1,
    },
  ]);
  const impact = await world.operator("GET", `/metrics/impact?repository=${repo.name}`);
  const month = monthOf(monthStart(now, -1));
  const row = (metric: string) => impact.find((each: any) => each.month === month && each.metric === metric);
  expect(row("repository_issues_opened")).toMatchObject({ baseline: 2, current: 1, change: -1, source: "github" });
  expect(row("pull_requests_merged")).toMatchObject({ current: 0, source: "fixloop" });
  expect(row("merge_rate")).toMatchObject({ current: null, change: null, ...NOT_AVAILABLE });
  expect((await cli(repo.name, "--impact")).stdout).toMatch(/All issues opened +2 +1 +-1 +github/);
  expect((await cli(repo.name, "--impact", "--csv")).stdout).toContain(
    `\r\n${repo.name},${month},repository_issues_opened,count,2,1,-1,github,\r\n`,
  );
});

test("the API and the command line export the same CSV, to the operator alone", async () => {
  const repo = await world.repo();
  const get = (path: string, token = world.env.FIXLOOP_ADMIN_TOKEN) =>
    fetch(`${world.env.FIXLOOP_URL}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } });
  const response = await get(`/metrics?repository=${repo.name}&since=2026-03-01&until=2026-03-31&format=csv`);
  const csv = await response.text();
  expect(response.headers.get("content-type")).toBe("text/csv; charset=utf-8");
  expect(csv).toContain(
    "\r\nmerge_rate,,rate,No pull request was merged or closed.,2026-03-01T00:00:00.000Z,2026-04-01",
  );
  const url = `https://github.com/${repo.name.toUpperCase()}.git`;
  expect(`${(await cli(url, "--csv", "--since", "2026-03-01", "--until", "2026-03-31")).stdout}\r\n`).toBe(csv);
  const { paths } = (await (await get("/openapi.json")).json()) as any;
  for (const path of ["/metrics", "/metrics/daily", "/metrics/snapshots", "/metrics/impact"]) {
    expect(paths).toHaveProperty([`/api/v1${path}`]);
    expect([(await get(`${path}?format=csv`)).status, (await get(path, repo.token)).status]).toEqual([200, 401]);
  }
});

test.each([
  [["nobody/nothing"], /not installed on nobody\/nothing/],
  [["acme/app#12"], /Expected OWNER\/REPO/],
  [["--days", "0"], /days/],
  [["--since", "2026-02-30"], /since: Expected a date/],
  [["--json", "--csv"], /cannot be used with/],
])("`fixloop metrics %s` says what is wrong", async (args, message) => {
  expect(await cli(...args)).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringMatching(message) });
});
