import { expect, test } from "vitest";
import { changedFiles, planCard } from "../../../src/policy/memory/card.ts";
import { bestHits } from "../../../src/policy/memory/lanes.ts";
import { lessonIn } from "../../../src/policy/memory/lesson.ts";

const OPENING = {
  proof: { strength: "regression" },
  waiver: null,
  commit_id: "ours",
  lesson: { summary: "Add in add", confidence: "high" },
  change: { files: ["test/add.js", "src/add.js"], tests: ["test/add.js"] },
};

const plan = ({ goal = {}, facts = {}, opening = {}, later = [], write_back = true }: any) =>
  planCard({
    goal: {
      ending: { outcome: "merged" },
      acceptance: { tests: ["test/add.js"], testFiles: ["test/add.js"] },
      ...goal,
    },
    repository: { default_branch: "main", config: { memory: { write_back } } },
    pullRequest: { kind: "pull_request", head: "ours", baseBranch: "main", mergeCommit: "merge", ...facts },
    patches: [{ ...OPENING, ...opening }, ...later],
  } as any);
const pushedBy = (failure: string | null) => ({
  facts: { head: "theirs" },
  goal: { tracking: { foreignHead: { head: "theirs", failure } } },
});

test.each([
  ["a proven merge", {}, { confidence: "high", revision: "merge", paths: ["src/add.js"] }],
  ["a person's head that passed", pushedBy(null), { summary: "Add in add" }],
  ["a test that could not load", { opening: { proof: { strength: "load_failure" } } }, { confidence: "low" }],
  ["a change of tests alone", { opening: { change: { files: ["test/add.js"] } } }, { paths: ["test/add.js"] }],
  [
    "a follow-up that has no draft, and a test that never ran on the base",
    {
      later: [{ ...OPENING, lesson: null, change: { files: ["src/sum.js"], tests: ["test/sum.js"] } }],
      goal: { acceptance: { tests: ["test/add.js", "test/sum.js"], testFiles: ["test/add.js", "test/sum.js"] } },
    },
    { paths: ["src/add.js", "src/sum.js"], validation: "test/add.js failed before the fix, and passed with it." },
  ],
])("%s earns a card", (_, changes, card) => expect(plan(changes)).toMatchObject(card));

test.each([
  ["write-back switched off since", { write_back: false }, /off/],
  ["a stopped goal", { goal: { ending: { outcome: "stopped" } } }, /not merged/],
  ["another base", { facts: { baseBranch: "release" } }, /default branch/],
  ["no failing test", { opening: { proof: { strength: "no_failing_test" } } }, /not proven/],
  ["a follow-up that weakened tests", { later: [{ ...OPENING, waiver: { by: "ann" } }] }, /not proven/],
  ["a person's head that failed", pushedBy("It fails."), /head/],
  ["a regression test that was let go", { goal: { acceptance: { tests: ["test/later.js"] } } }, /no longer/],
  ["an account with a flaw", { opening: { lesson: null }, later: [OPENING] }, /not fit/],
])("%s earns none", (_, changes, refusal) =>
  expect(plan(changes)).toEqual({ refusal: expect.stringMatching(refusal) }),
);

test("a file that is edited, deleted or brought back has changed", () => {
  const files = Object.entries({ same: "1", edited: "1", deleted: "1", gone: null, back: null });
  const blobs = new Map(Object.entries({ same: "1", edited: "2", back: "1" }));
  const changed = changedFiles({ files: files.map(([path, digest]) => ({ path, digest })) }, blobs);
  expect(changed).toEqual(["edited", "deleted", "back"]);
});

test("only the stale hits that rank above the last confirmed one count", () => {
  const ranked = [..."scsccsc"].map((letter) => ({ verdict: letter === "c" ? "confirmed" : "stale" }));
  expect(bestHits(ranked as any)).toEqual(ranked.slice(0, 5));
});

test.each([
  ["Secret rotation read /etc/hosts, src/home/page/ and the /users/1/ route", undefined],
  ["User: the model lacked a name. Run:\n$ npm ci\n$ npm test", undefined],
  ["It holds our-own-key", "a secret"],
  ["See /Users/ann/app", "a local path"],
  ["In file:///tmp/build/a.js", "a local path"],
  ["At C:\\Users\\ann", "a local path"],
  ["It ran as /home/ann", "a local path"],
  ["See /home/élise/app", "a local path"],
  ["See /mnt/c/Users/ann/app", "a local path"],
  ["See /var/tmp/build", "a local path"],
  ["At d:\\my projects\\app", "a local path"],
  ["It printed a:\\n\\nb for https://example.com/home/ann/", undefined],
  ["User: fix it. Assistant: done.", "a transcript or a log"],
  ["**Human**: fix it\n**Assistant**: done", "a transcript or a log"],
  ['{"role": "assistant"}', "a transcript or a log"],
  [`Error${"\n    at add (src/add.js:1:2)".repeat(4)}`, "a transcript or a log"],
])("the flaw in %j", async (rootCause, flaw) => {
  expect(lessonIn({ summary: "Add", why: rootCause }, ["our-own-key"]).flaw).toBe(flaw);
});

test("a lesson keeps no email address", async () => {
  const { lesson } = lessonIn({ summary: "Let ann.lee+x@mail.example.org in, as zod@4.1.0 does" }, []);
  expect(lesson).toEqual({ summary: "Let [email] in, as zod@4.1.0 does" });
});
