import { CODEOWNERS_PATHS, CODEOWNERS_SIZE_LIMIT } from "../policy/reviewers/codeowners.ts";
import type { Base } from "../policy/reviewers/facts.ts";
import { readFirstFile } from "./files.ts";
import { HistoryError } from "./git.ts";
import { readHistory } from "./history.ts";

const MAILMAP_SIZE_LIMIT = 3 * 1024 * 1024;

/** All that ranking the reviewers of `files` needs from git. `revision` is a commit id. */
export async function readBase(gitDir: string, revision: string, files: string[]): Promise<Base> {
  const [history, codeowners, mailmap] = await Promise.all([
    readHistory(gitDir, revision, files),
    readFirstFile(gitDir, revision, CODEOWNERS_PATHS, CODEOWNERS_SIZE_LIMIT),
    readFirstFile(gitDir, revision, [".mailmap"], MAILMAP_SIZE_LIMIT),
  ]);
  if (mailmap?.text === null) throw new HistoryError(".mailmap must be under 3 MiB.");
  return { history, codeowners, mailmap: mailmap?.text };
}
