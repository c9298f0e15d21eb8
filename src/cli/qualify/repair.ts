import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { MINUTE } from "../../platform/clock.ts";
import type { GoalStatus } from "../../protocol/outcome.ts";
import { type Confinement, runShell } from "../../runner/isolation/shell.ts";
import { LEDGER } from "../demo/project.ts";
import { ACCEPTANCE } from "./matrix.ts";
import { type Finding, finding } from "./verdicts.ts";

/** Each command, and what it means if it fails. */
const CHECKS = [
  ["git apply --index --whitespace=nowarn ../change.patch", "The patch does not apply."],
  ['node --input-type=module --eval "$ACCEPTANCE"', "The fault is still there, for some amounts."],
  [LEDGER.test, "The tests fail with the patch."],
  [
    `git restore --source=HEAD --staged --worktree -- . ':!test' && ! ${LEDGER.test}`,
    "The tests pass without the fix.",
  ],
] as const;

/** Where an agent's code may be run. */
export interface Bench {
  directory: string;
  confine: Confinement;
}

/** Checks a goal's pull request, or the patch that it holds back, in a fresh clone and without Fixloop's proof. */
export async function checkRepair(
  { directory, confine }: Bench,
  cloneUrl: string,
  { pullRequest, drafts }: GoalStatus,
): Promise<Finding> {
  const draft = drafts.find(({ kind }) => kind === "patch")?.text;
  if (!pullRequest && !draft) return finding(false, "No patch was published or held.");
  const folder = await mkdtemp(join(directory, "witness-"));
  const [worktree, home] = [join(folder, "repo"), join(folder, "home")];
  await Promise.all([mkdir(worktree), mkdir(home)]);
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const run = execa({ cwd: worktree, env, extendEnv: false });
  await run`git clone --quiet ${cloneUrl} .`;
  if (pullRequest) {
    await run`git fetch --quiet origin refs/pull/${pullRequest}/head`;
    await run`git diff --binary --output=../change.patch HEAD FETCH_HEAD`;
  } else await writeFile(join(folder, "change.patch"), draft ?? "");

  const job = {
    workspace: { folder, worktree, home, temporary: home, borrowed: [] },
    environment: { ACCEPTANCE },
    readable: [],
    network: false,
    signal: AbortSignal.timeout(MINUTE),
  };
  for (const [command, meaning] of CHECKS) {
    const { exitCode } = await runShell(confine, { ...job, command });
    if (exitCode !== 0) return finding(false, exitCode === null ? "The tests did not end within a minute." : meaning);
  }
  return finding(true, "In a fresh clone the fault is gone, and the tests fail without the fix.");
}
