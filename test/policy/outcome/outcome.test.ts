import { expect, test } from "vitest";
import { proofOf } from "../../../src/policy/outcome/proof.ts";
import { veiled } from "../../../src/policy/outcome/timeline.ts";
import { CHANGE, proposal, pullRequest } from "../../support/goal-state.ts";

const patch = (tree: string, strength?: string) =>
  proposal({ change: { ...CHANGE, tree }, proof: strength && { strength, steps: [] } });
const at = (tree: string) => pullRequest("open", { head: `head of ${tree}`, tree });
const foreign = (failure: string | null) => ({
  foreignHead: { head: "head of x", failure, proof: { strength: "regression", steps: [] } },
});

// biome-ignore format: one case to a line
test.each([
  ["nothing yet", {}, "none"],
  ["a comment", { proposal: proposal({ change: null }) }, "none"],
  ["a patch in verification", { proposal: patch("a") }, "pending"],
  ["a verified patch", { proposal: patch("a", "regression") }, "proven"],
  ["a test that could not load", { proposal: patch("a", "load_failure") }, "weak"],
  ["a waived test", { proposal: patch("a", "no_failing_test") }, "unproven"],
  ["a pull request alone", { pullRequest: at("a") }, "none"],
  ["the verified tree", { pullRequest: at("a"), published: [patch("a", "regression")] }, "proven"],
  ["a follow-up", { pullRequest: at("b"), published: [patch("a", "regression"), patch("b", "still_passing")] }, "proven"],
  ["a follow-up on weak proof", { pullRequest: at("b"), published: [patch("a", "load_failure"), patch("b", "still_passing")] }, "weak"],
  ["a follow-up that is not pushed", { pullRequest: at("x"), published: [patch("a", "regression")], proposal: patch("b", "still_passing") }, "outdated"],
  ["a person's head", { pullRequest: at("x"), published: [patch("a", "regression")] }, "outdated"],
  ["that head, verified", { pullRequest: at("x"), published: [patch("a", "regression")], tracking: foreign(null) }, "proven"],
  ["that head, failing", { pullRequest: at("x"), published: [patch("a", "regression")], tracking: foreign("It fails.") }, "failed"],
  ["the head after that", { pullRequest: at("y"), published: [patch("a", "regression")], tracking: foreign(null) }, "outdated"],
  ["a failing head that our push is about to replace", { pullRequest: at("x"), published: [patch("a", "regression"), patch("b", "still_passing")], tracking: { pushed: { over: "head of x" } } }, "outdated"],
])("proof of %s", (_, { tracking, ...state }: any, expected) => {
  expect(proofOf({ goal: { tracking }, pullRequest: null, published: [], ...state }).state).toBe(expected);
});

test("a past reason is withheld unless the reader sees every repository in it", () => {
  const details = ["Waiting for #3 to be merged.", "Waiting for a/seen#3 to be merged.", "a/hidden.js#4 was closed."];
  const [moment] = veiled([{ at: "", kind: "decision", title: "Waiting", details }], (name) => name === "a/seen");
  expect(moment?.details).toEqual([details[0], details[1], "A private dependency."]);
});
