import { digest } from "../../platform/digest.ts";
import type { Acceptance, Change, ProofPlan } from "../../platform/documents.ts";
import type { Config } from "../../protocol/config.ts";
import { isAdopted } from "../goal/authority.ts";
import type { GoalState, Proposal } from "../goal/state.ts";
import { testCommand } from "../patch/test-files.ts";

type Context = Pick<GoalState, "goal" | "repository">;
type Candidate = Pick<Proposal, "change" | "result"> & { revision?: string };

/** Whether there is what a proof needs. On an adopted pull request the proof is the checks alone. */
export function canBeProven(context: Context, candidate: Candidate): boolean {
  const { goal, repository } = context;
  return isAdopted(goal) || Boolean(repository.config.validation.test || acceptanceAfter(context, candidate).command);
}

/** What later patches must keep passing once this one is published. A follow-up cannot swap the commands. */
export function acceptanceAfter({ goal }: Context, { change, result, revision }: Candidate): Acceptance {
  if (isAdopted(goal)) return { tests: [] };
  const known = goal.acceptance ?? { setup: result?.setup, command: result?.command, base: revision, tests: [] };
  const join = (kept: string[] = [], more: string[] = []): string[] => [...new Set([...kept, ...more])];
  return {
    ...known,
    tests: join(
      known.tests.filter((path) => !change?.deletedFiles.includes(path)),
      change?.tests,
    ),
    testFiles: join(known.testFiles, change?.testFiles),
  };
}

export function planProof(context: Context, change: Change, result: Proposal["result"]): ProofPlan {
  const { goal, repository } = context;
  const { validation } = repository.config;
  const acceptance = acceptanceAfter(context, { change, result });
  const template = isAdopted(goal) ? undefined : (validation.test ?? acceptance.command);
  const runnable = template && (acceptance.tests.length > 0 || !template.includes("{files}"));
  // An edited regression test must still fail where it first did, or a follow-up could undo the fix along with it.
  const edited = goal.acceptance?.base && change.tests.some((path) => goal.acceptance?.tests.includes(path));
  return {
    tree: change.tree,
    testFiles: acceptance.testFiles ?? [],
    base: edited ? acceptance.base : undefined,
    namesTests: ["{files}", ...acceptance.tests].some((name) => template?.includes(name)),
    hasRegressionTest: acceptance.tests.length > 0,
    setup: validation.setup ?? (validation.test ? undefined : acceptance.setup || undefined),
    test: runnable ? testCommand(template, acceptance.tests) : undefined,
    testOnBase: goal.pull_request === null ? change.tests.length > 0 : Boolean(edited),
    checks: validation.checks,
    commandsFrom: template && !validation.test ? "agent" : "repository",
  };
}

/** For a head that somebody else pushed: the goal's regression test, on the base too, since they may have edited it. */
export function planForHead(context: Context, tree: string): ProofPlan {
  const change = { tree, files: [], tests: context.goal.acceptance?.tests ?? [], testFiles: [], deletedFiles: [] };
  return { ...planProof(context, change, null), checks: [] };
}

/** Changes when the config changes in a way that could mend a failed set-up or a timeout. */
export function validationDigest({ validation, limits }: Config): string {
  return digest([validation, limits.turn_minutes]);
}
