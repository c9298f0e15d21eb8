import { isAbsolute, posix, relative } from "node:path";
import { readBase } from "../history/base.ts";
import { changedFiles, findGitDir, resolveCommit } from "../history/clone.ts";
import { readFirstFile } from "../history/files.ts";
import {
  CONFIG_PATH,
  DEFAULT_CONFIG,
  MAX_CONFIG_BYTES,
  MISNAMED_CONFIG_PATH,
  parseConfig,
} from "../policy/config-file.ts";
import { type Ranking, rankReviewers } from "../policy/reviewers/rank.ts";
import type { Config } from "../protocol/config.ts";
import { type Reporting, report } from "./output.ts";

export interface ReviewersOptions extends Reporting {
  repoPath: string;
  baseRef: string;
  author?: string;
  exclude?: string[];
}

const MOST_SHOWN = 10;

/** Ranks the reviewers of the named files, or of what HEAD changed, from a local clone. */
export async function suggestReviewers(named: string[], options: ReviewersOptions): Promise<void> {
  const { repoPath, baseRef, exclude = [], author = exclude[0] } = options;
  const gitDir = await findGitDir(repoPath).catch((error: Error) => {
    throw new Error(`Cannot read a repository at ${repoPath}: ${error.message}`);
  });
  const revision = await resolveCommit(gitDir, baseRef);
  const files =
    named.length > 0 ? named.map((file) => fromRoot(file, repoPath)) : await changedFiles(gitDir, revision, "HEAD");
  const [base, config] = await Promise.all([readBase(gitDir, revision, files), readConfig(gitDir, revision)]);
  report(options, rankReviewers({ ...base, files, author, exclude, config: config.reviewers }), describe);
}

function fromRoot(file: string, repoPath: string): string {
  const path = posix.normalize(isAbsolute(file) ? relative(repoPath, file) : file);
  if (/^\.\.?(\/|$)|\/$/.test(path)) throw new Error(`"${file}" is not the path of a file in the repository.`);
  return path;
}

async function readConfig(gitDir: string, revision: string): Promise<Config> {
  const file = await readFirstFile(gitDir, revision, [CONFIG_PATH, MISNAMED_CONFIG_PATH], MAX_CONFIG_BYTES + 1);
  if (!file) return DEFAULT_CONFIG;
  if (file.path !== CONFIG_PATH) throw new Error(`Rename ${file.path} to ${CONFIG_PATH}.`);
  if (file.text === null) throw new Error(`${CONFIG_PATH} is larger than ${MAX_CONFIG_BYTES / 1024} KiB.`);
  const parsed = parseConfig(file.text);
  if ("config" in parsed) return parsed.config;
  throw new Error([`${CONFIG_PATH} is broken at the base.`, ...parsed.problems].join("\n"));
}

function describe({ candidates, hints }: Ranking): string {
  const entries = candidates.slice(0, MOST_SHOWN).map(({ login, tier, confidence, reasons }, index) => {
    const heading = `${index + 1}. ${login} (${tier}, ${confidence} confidence)`;
    return [heading, ...reasons].join("\n   ");
  });
  if (candidates.length === 0) entries.push("Nobody can be suggested.");
  if (candidates.length > MOST_SHOWN) entries.push(`And ${candidates.length - MOST_SHOWN} more, which --json lists.`);
  return [...entries, ...hints.map((hint) => `Note: ${hint}`)].join("\n");
}
