import type { Intent, Proof, ProofPlan, Waiver } from "../../platform/documents.ts";
import { code } from "../text/markdown.ts";
import { bullets, paragraphs } from "./list.ts";

export interface Proven {
  proof: Proof;
  plan: ProofPlan;
  waiver: Waiver | null;
}

export type ProofCheck = Pick<Extract<Intent, { kind: "check_run" }>, "conclusion" | "title" | "summary">;

const LONGEST_COMMAND = 200;

const CLAIMS: Record<Proof["strength"], { title: string; claim: string }> = {
  regression: {
    title: "The regression test fails before and passes after",
    claim: "The regression test fails on the base and passes with this patch.",
  },
  load_failure: {
    title: "The regression test passes, and cannot load on the base",
    claim: "**Weaker proof:** the test passes with this patch, but on the base it fails only because it cannot load.",
  },
  still_passing: { title: "The regression test still passes", claim: "The regression test still passes." },
  no_failing_test: { title: "No regression test", claim: "**Not proven:** no test fails on the base." },
};

const SIDES = { base_with_tests: "Base with the new tests", patched: "With the patch", base: "Base" } as const;

export function proofTitle(strength: Proof["strength"]): string {
  return CLAIMS[strength].title;
}

export function commandLabel(command: string): string {
  return code(command.length > LONGEST_COMMAND ? `${command.slice(0, LONGEST_COMMAND)}…` : command);
}

export function describeStep({ on, name, command, exitCode, durationMs }: Proof["steps"][number]): string {
  const outcome = exitCode === 0 ? "passed" : `failed with exit ${exitCode}`;
  return `${SIDES[on]}, ${name} ${commandLabel(command)}: ${outcome} in ${(durationMs / 1000).toFixed(1)} s`;
}

export function describeProof({ proof, plan, waiver }: Proven): string {
  const excused = proof.steps.some(({ on, exitCode }) => on === "base" && exitCode !== 0);
  return paragraphs(
    CLAIMS[proof.strength].claim,
    bullets(proof.steps.map(describeStep)),
    proof.strength === "regression" &&
      !plan.namesTests &&
      "The command may run other tests too, so the failure on the base may be another test's.",
    excused && "A check that also fails on the base is not held against the patch.",
    plan.commandsFrom === "agent" && "The repository configures no test command, so the agent's own was used.",
    waiver && paragraphs(`${code(waiver.by)} let the patch go ahead despite this:`, bullets(waiver.reasons)),
  );
}

export function proofCheck(proven: Proven): ProofCheck {
  const { strength } = proven.proof;
  return {
    conclusion: strength === "no_failing_test" ? "neutral" : "success",
    title: proofTitle(strength),
    summary: paragraphs(describeProof(proven), `Tree ${code(proven.plan.tree)}.`),
  };
}

export function failedProofCheck(reason: string): ProofCheck {
  return { conclusion: "failure", title: "The proof does not hold on this head", summary: reason };
}
