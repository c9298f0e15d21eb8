import { git } from "./run-git.ts";

export async function commitSubject(gitDir: string, commit: string): Promise<string> {
  return (await git(gitDir, ["log", "-1", "--format=%s", commit, "--"])).toString().trim();
}
