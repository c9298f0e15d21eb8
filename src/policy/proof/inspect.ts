import type { Change } from "../../platform/documents.ts";
import type { Config } from "../../protocol/config.ts";
import type { AgentResult } from "../../protocol/result.ts";
import type { ChangedFile } from "../patch/changed-file.ts";
import { breaches } from "../patch/limits.ts";
import { weakenedTests } from "../patch/tampering.ts";
import { testFiles, testsToRun } from "../patch/test-files.ts";
import { code } from "../text/markdown.ts";

export interface Patch {
  tree: string;
  files: ChangedFile[];
}

/** Faults send a patch back to the agent; doubts put it before a person. */
export type Inspection = { faults: string[] } | { change: Change; doubts: string[] };

export function inspectPatch(
  { tree, files }: Patch,
  result: AgentResult,
  config: Config,
  { followUp, merging }: { followUp: boolean; merging: boolean },
): Inspection {
  if (files.length === 0) return { faults: ["The result came with no change to any file."] };
  const unresolved = files.filter(({ added }) =>
    ["<<<<<<< ", ">>>>>>> "].every((marker) => added.some((line) => line.startsWith(marker))),
  );
  const faults = [
    ...breaches(files, config.limits),
    ...(merging ? unresolved : []).map(({ path }) => `${code(path)} still has conflict markers.`),
  ];
  if (faults.length > 0) return { faults };

  const { test_paths, setup, test, checks } = config.validation;
  const named = result.tests?.length ? result.tests : undefined;
  const changedTests = testFiles(files, test_paths);
  const tests = testsToRun(files, test_paths, named);
  if (!followUp && named && tests.length === 0 && testsToRun(files, test_paths, undefined).length > 0) {
    return { faults: ["`tests` names none of the test files that the patch changes."] };
  }
  const commands = [setup, test, ...checks].filter((command) => command !== undefined);
  const doubts = weakenedTests(files, test_paths, commands);
  if (!followUp && tests.length === 0) {
    doubts.unshift("The patch has no regression test: it changes no test that matches `validation.test_paths`.");
  }
  return {
    change: {
      tree,
      files: files.map(({ path }) => path),
      tests,
      testFiles: changedTests.map(({ path }) => path),
      deletedFiles: files.flatMap(({ path, previousPath, status }) =>
        status === "deleted" ? path : (previousPath ?? []),
      ),
    },
    doubts,
  };
}
