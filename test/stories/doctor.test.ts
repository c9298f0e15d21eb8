import { afterEach, describe, expect, test, vi } from "vitest";
import { runDoctor } from "../../src/cli/doctor.ts";
import { locateRepository } from "../../src/github/access.ts";
import { checkChangedConfig } from "../../src/workflows/config-check.ts";
import { CONFIG, type Repo, VALIDATION } from "../support/repo.ts";
import { PATIENCE, useWorld } from "../support/world.ts";

const world = useWorld();
afterEach(() => void vi.unstubAllEnvs());

async function doctor(target?: string, env: Record<string, string> = {}, json = true) {
  for (const [name, value] of Object.entries({ ...world.env, ...env })) vi.stubEnv(name, value);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  await runDoctor(target, { json });
  const text = log.mock.calls[0]?.[0];
  log.mockRestore();
  const exitCode = process.exitCode ?? 0;
  process.exitCode = undefined;
  const checks: any[] = json ? JSON.parse(text).checks : [];
  const details = (wanted: any[]) => Object.fromEntries(wanted.map(({ name, detail }) => [name, detail]));
  return { text, exitCode, all: details(checks), failed: details(checks.filter(({ ok }) => !ok)) };
}

const saying = (text: string) => expect.stringContaining(text);

describe("fixloop doctor", () => {
  test("a fresh deployment passes, with no runner and no write", async () => {
    const { exitCode, failed, all } = await doctor();
    expect({ exitCode, failed }).toEqual({ exitCode: 0, failed: {} });
    expect(Object.keys(all).join(" ")).toBe(
      "permissions events installations webhook database queue parked runners config dry_run",
    );
    expect(await world.writes()).toEqual([]);
  });

  test("a server that does not answer is a failed check", async () => {
    await world.service.close();
    const { text, exitCode } = await doctor(undefined, {}, false).finally(() => world.startApp());
    expect([text, exitCode]).toEqual([expect.stringMatching(/^FAIL {2}server {2}No answer from/), 1]);
  });

  test("it names a repository without the App, a broken config and a dry run", async () => {
    expect((await doctor("nobody/nothing")).failed).toEqual({ repository: saying("not installed on nobody/nothing") });
    const repo = await world.repo({ [CONFIG]: "limits:\n  files: many\n" });
    expect((await doctor(repo.name)).failed).toEqual({ config: saying("Line 2: limits.files must be a number") });
    await repo.push({ [CONFIG]: "dry_run: true\n" });
    expect(await doctor(repo.name)).toMatchObject({ exitCode: 0, all: { dry_run: saying(`On in ${repo.name}`) } });
  });

  test("without a goal, it tells a refused command from none", async () => {
    const repo = await world.repo();
    const issue = await repo.issue();
    expect((await doctor(`${repo.name}#${issue}`)).failed).toEqual({ goal: saying("No command has arrived") });
    await repo.say(issue, "/fixloop fix", "visitor");
    expect((await doctor(`${repo.name}#${issue}`)).failed).toEqual({ goal: saying("lack of write access: visitor") });
  });

  test("a queued goal lacks a runner, then a token, then a verifier", async () => {
    const repo = await world.repo();
    const goal = `${repo.name}#${await repo.start()}`;
    expect(await doctor(goal)).toMatchObject({ exitCode: 1, all: { goal: saying("queued") } });
    expect((await doctor()).failed).toEqual({ runners: saying("no runner is polling") });
    await world.operator("DELETE", "/tokens/runner");
    expect((await doctor(goal)).failed).toEqual({ runners: saying("no token may claim") });
    const { token } = await world.operator("POST", "/tokens", {
      name: "desk",
      interactive: true,
      repositories: [repo.name],
    });
    await world.agentApi(token, "/turns/claim", { waitSeconds: 20 });
    expect((await doctor(goal)).failed).toEqual({ runners: expect.stringMatching(/^No token may verify/) });
    await world.operator("POST", "/tokens", { name: "runner", repositories: [repo.name] });
    expect((await doctor(goal)).failed).toEqual({});
  });

  test("it shows a goal's gate", async () => {
    const repo = await world.repo({ [CONFIG]: `${VALIDATION}authority:\n  push: ask\n` });
    const issue = await repo.start();
    await repo.fix();
    expect((await doctor(`${repo.name}#${issue}`)).failed).toEqual({ goal: saying("Gate push: ") });
  });

  test("it shows a write that is being retried", async () => {
    const repo = await world.repo();
    const issue = await repo.issue();
    await world.control("/faults/requests", { method: "POST", path: "/reactions$", status: 502, count: 1000 });
    await repo.comment(issue, "/fixloop fix");
    await vi.waitFor(async () => {
      expect((await doctor(`${repo.name}#${issue}`)).failed.queue).toMatch(/reaction.* is being retried/);
    }, PATIENCE);
  });
});

describe("a pull request", () => {
  async function checksOn(repo: Repo, pull: number) {
    await world.settle();
    return (await repo.api("GET", `/commits/${(await repo.head(pull)).sha}/check-runs?filter=all`)).check_runs;
  }

  test("that leaves the config alone costs one read", async () => {
    const repo = await world.repo();
    const pull = await repo.pullRequest();
    expect(await checksOn(repo, pull)).toEqual([]);
    const { app } = world.service;
    const ref: any = await locateRepository(app.github, repo.name);
    const before = (await world.requests()).length;
    await checkChangedConfig(app, ref, pull);
    expect((await world.requests()).slice(before)).toMatchObject([{ path: saying("graphql") }]);
  });

  test("that changes it gets one check on each head", async () => {
    const repo = await world.repo();
    const pull = await repo.pullRequest({ [CONFIG]: "limits:\n  fils: 3\n" });
    await checksOn(repo, pull);
    expect(await checksOn(repo, pull)).toMatchObject([
      { name: "Fixloop config", conclusion: "failure", output: { summary: saying('Line 2: unknown key "fils"') } },
    ]);
    const { ref } = await repo.head(pull);
    await repo.push({ [CONFIG]: "limits:\n  files: 3\n" }, ref);
    expect(await checksOn(repo, pull)).toMatchObject([{ conclusion: "success" }]);
    await repo.push({ [CONFIG]: null, ".github/fixloop.yaml": VALIDATION }, ref);
    expect(await checksOn(repo, pull)).toMatchObject([
      { conclusion: "failure", output: { summary: saying("Rename") } },
    ]);
  });

  test("from a fork is checked too, however many files come first", async () => {
    const repo = await world.repo();
    const { full_name } = await repo.api("POST", "/forks", {}, "visitor");
    const others = Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`.a/${n}`, "x"]));
    await world.person("visitor").push(full_name, "topic", { ...others, [CONFIG]: "dry_run: 3\n" });
    const { number } = await repo.api(
      "POST",
      "/pulls",
      { title: "Config", head: "visitor:topic", base: "main" },
      "visitor",
    );
    expect(await checksOn(repo, number)).toMatchObject([
      { conclusion: "failure", output: { summary: saying("Line 1: dry_run") } },
    ]);
  });
});
