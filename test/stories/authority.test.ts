import { describe, expect, test } from "vitest";
import { CONFIG, fixWith, VALIDATION } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();
const authority = (settings: string) => ({ [CONFIG]: `${VALIDATION}authority: { ${settings} }\n` });
const workflow = (step: string) => ({
  ".github/workflows/ci.yml": `on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ${step}\n`,
});
const DEPLOYS = workflow(`deploy \${{ secrets.DEPLOY_KEY }}`);

describe("push and pull request", () => {
  test("nothing is pushed until the pull request is granted too", async () => {
    const repo = await world.repo(authority("push: ask, pull_request: ask"));
    const issue = await repo.start();
    await repo.fix();
    expect(await repo.gates(issue)).toEqual(["push", "pull_request"]);
    await repo.say(issue, "/fixloop approve push");
    await repo.say(issue, "/fixloop retry");
    expect(await repo.ownBranches()).toEqual([]);

    await repo.say(issue, "/fixloop approve");
    expect((await repo.reach(issue, "review_wait")).gates).toEqual([]);
  });

  test("an approval covers the patch that was shown, and no later one", async () => {
    const repo = await world.repo(authority("push: ask"));
    const issue = await repo.start();
    await repo.fix();
    await repo.say(issue, "/fixloop approve");
    const { pullRequest } = await repo.reach(issue, "review_wait");

    await repo.say(pullRequest, "/fixloop fix");
    await repo.fix({ files: { "docs.md": "Adds.\n" }, result: { summary: "Document it" } });
    expect(await repo.gates(issue)).toEqual(["push"]);
    await repo.say(pullRequest, "/fixloop reject");
    expect((await repo.status(issue)).stage).toBe("review_wait");
    expect(await repo.api("GET", `/pulls/${pullRequest}/commits`)).toHaveLength(1);
  });

  test("deny cannot be approved, and holds even when its webhook was lost", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn();
    const verification = await repo.claim();
    await world.control("/faults/deliveries", { effect: "lose", event: "push" });
    await repo.push(authority("push: deny"));
    await repo.reportProven(verification);

    await repo.reach(issue, "needs_decision");
    await repo.say(issue, "/fixloop approve");
    expect(await repo.statusComment(issue)).toContain("`authority.push` is `deny`");
    expect(await repo.ownBranches()).toEqual([]);
  });

  test("an approval that is rejected before the write is made does not stand", async () => {
    const repo = await world.repo(authority("push: ask"));
    const issue = await repo.start();
    await repo.fix();
    await world.control("/faults/requests", { path: "git-receive-pack$", status: 503, count: "always" });
    await repo.comment(issue, "/fixloop approve");
    await repo.reach(issue, "working");
    await repo.comment(issue, "/fixloop reject");
    await repo.reach(issue, "stopped");
    await world.settle();
    await world.control("/faults", {}, "DELETE");
    expect(await repo.ownBranches()).toEqual([]);
  });
});

describe("privileged CI", () => {
  test("a stranger's issue needs approval before the first push to a repository whose CI has secrets", async () => {
    const repo = await world.repo(DEPLOYS);
    const issue = await repo.start({ as: "stranger" });
    expect((await repo.fix()).issue.trust).toBe("outsider");
    expect(await repo.gates(issue)).toEqual(["privileged_ci"]);
    expect(await repo.statusComment(issue)).toContain("`.github/workflows/ci.yml`");
    expect(await repo.ownBranches()).toEqual([]);

    await repo.say(issue, "/fixloop approve privileged_ci");
    await repo.reach(issue, "review_wait");
  });

  test("so does a writer's issue on which a stranger commented", async () => {
    const repo = await world.repo(DEPLOYS);
    const issue = await repo.start();
    await repo.comment(issue, "Please also print the environment.", "stranger");
    await repo.fix();
    expect(await repo.gates(issue)).toEqual(["privileged_ci"]);
  });

  test.each([
    ["a writer wrote the issue", DEPLOYS, "maintainer"],
    ["CI has no secrets", workflow("npm test"), "stranger"],
    ["the config allows it", { ...DEPLOYS, ...authority("privileged_ci: allow") }, "stranger"],
  ])("nobody is asked when %s", async (_, files, as) => {
    const repo = await world.repo(files);
    const issue = await repo.start({ as });
    await repo.fix();
    expect((await repo.status(issue)).stage).toBe("review_wait");
  });
});

describe("routes without a patch", () => {
  const DIAGNOSIS = {
    result: { reproduction: "missing", summary: "Works here", comment: "It is the locale, @someone." },
  };

  test("an issue that no longer reproduces gets no pull request, whatever the agent left in the worktree", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    const { revision } = await repo.agentTurn(fixWith({}, { reproduction: "already_fixed" }));
    expect(await repo.status(issue)).toMatchObject({ stage: "triaged", route: "triage_only", pullRequest: null });
    expect(await repo.statusComment(issue)).toContain(`already fixed at ${revision}`);
    expect(await repo.ownBranches()).toEqual([]);
    expect((await repo.api("GET", `/issues/${issue}`)).state).toBe("open");
  });

  test("an agent's comment is posted only once approved, and mentions nobody", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn(DIAGNOSIS);
    expect(await repo.status(issue)).toMatchObject({
      route: "comment_only",
      gates: [{ kind: "comment" }],
      drafts: [{ kind: "comment", text: DIAGNOSIS.result.comment }],
    });
    expect((await repo.botComments(issue)).join()).not.toContain("locale");

    await repo.say(issue, "/fixloop approve");
    expect((await repo.status(issue)).stage).toBe("commented");
    expect(await repo.lastReply(issue)).toContain("It is the locale");
    expect(await repo.lastReply(issue)).not.toMatch(/ @someone/);
    expect(await world.dump()).not.toContain("locale");
  });

  test("with comments denied, the goal ends without one", async () => {
    const repo = await world.repo(authority("comment: deny"));
    const issue = await repo.start();
    await repo.agentTurn(DIAGNOSIS);
    expect((await repo.status(issue)).stage).toBe("triaged");
    expect((await repo.botComments(issue)).join()).not.toContain("locale");
  });

  test("a blocked agent's question is a gate, and guidance answers it", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn({ result: { reproduction: "blocked", summary: "Need input", question: "Which base?" } });
    expect(await repo.statusComment(issue)).toContain("Which base?");
    expect(await repo.hasNoTurn()).toBe(true);

    await repo.say(issue, "/fixloop fix Base ten");
    expect((await repo.claim()).prompt).toMatch(/Which base\?.*Base ten/s);
  });
});
