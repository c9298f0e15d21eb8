import { expect, test } from "vitest";
import { adding, CHECK_TIMERS, evidenceOf } from "../support/lifecycle.ts";
import { CONFIG, FIX, VALIDATION } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ ...CHECK_TIMERS, FIXLOOP_MONITOR_SECONDS: "2", FIXLOOP_SWEEP_SECONDS: "0.2" });

const UNRELIABLE = [
  { effect: "drop", share: 1 / 3, seed: 1 },
  { effect: "repeat", share: 1 / 2, seed: 2 },
  { effect: "reorder", ms: 400, seed: 3 },
];

test.each([
  ["every webhook arrives", []],
  ["a third of the webhooks are dropped, and the rest repeated and shuffled", UNRELIABLE],
])(
  "CI fails, a review asks for changes, the base conflicts, and the merge resumes two repositories, when %s",
  async (_, faults) => {
    // Or it would depend on timing whether somebody is asked before the first review.
    const unasked = { [CONFIG]: `${VALIDATION}reviewers: { count: 0 }\n` };
    const [repo, other] = [await world.repo(unasked), await world.repo({}, { owner: "downstream" })];
    for (const fault of faults) await world.control("/faults/deliveries", { ...fault, count: "always" });
    const issue = await repo.issue();
    await repo.comment(issue, "/fixloop fix");
    await repo.fix();
    const { pullRequest: pull } = await repo.reach(issue, "ci_pending", "review_wait");
    const [next, elsewhere] = [await repo.issue(), await other.issue()];
    await repo.comment(next, `/fixloop fix after #${pull}`);
    await other.comment(elsewhere, `/fixloop fix after ${repo.name}#${pull}`);

    async function oneTurn(stage: string, script: Parameters<typeof repo.fix>[0]) {
      await repo.reach(issue, stage);
      const turn = await repo.fix(script);
      await repo.check(pull, "test", "success");
      await repo.reach(issue, "review_wait");
      return turn;
    }

    await repo.check(pull, "test", "failure", { title: "Lint", summary: "lint.md is missing" });
    expect(evidenceOf(await oneTurn("ci_failed", adding("lint.md")), "failed_check")).toMatchObject([
      { text: expect.stringContaining("lint.md is missing") },
    ]);

    await repo.review(pull, "REQUEST_CHANGES", ["One", "Two", "Three"]);
    expect(evidenceOf(await oneTurn("changes_requested", adding("review.md")), "thread")).toHaveLength(3);
    const answered = (await repo.head(pull)).sha;

    const base = await repo.push({ "src/add.js": "exports.add = (a, b) => a - b; // Adds.\n" });
    const resolved = `${FIX.files["src/add.js"].trim()} // Adds.\n`;
    const code = 'if (!fs.readFileSync("src/add.js", "utf8").includes("<<<<<<<")) process.exit(1);';
    expect(
      await oneTurn("conflicted", { code, files: { "src/add.js": resolved }, result: { summary: "Merge main" } }),
    ).toMatchObject({ revision: base, mergeHead: answered });
    const { sha } = await repo.head(pull);
    expect((await repo.api("GET", `/git/commits/${sha}`)).parents).toMatchObject([{ sha: answered }, { sha: base }]);

    await repo.review(pull, "APPROVE");
    await repo.reach(issue, "merge_ready");
    const merge = await repo.merge(pull);
    expect(await repo.reach(issue, "merged")).toMatchObject({ turnsSpent: 4, gates: [] });
    expect(await repo.claim()).toMatchObject({ issue: { number: next }, revision: merge });
    expect(await other.claim()).toMatchObject({ issue: { number: elsewhere } });

    expect(await repo.botComments(issue)).toHaveLength(1);
    expect(await repo.botComments(pull)).toEqual([]);
    expect(await Promise.all(["src/add.js", "lint.md", "review.md"].map((path) => repo.file(path, "main")))).toEqual([
      resolved,
      "Added.\n",
      "Added.\n",
    ]);
    const writes = (await world.writes()).filter(
      ({ path }) => path.includes(`${repo.name}/`) || path.includes(`${repo.name}.git`),
    );
    const count = (end: string) => writes.filter(({ path }) => path.endsWith(end)).length;
    expect(["git-receive-pack", "/check-runs", "/pulls", "/replies", "/requested_reviewers"].map(count)).toEqual([
      4, 4, 1, 3, 1,
    ]);
  },
  180_000,
);
