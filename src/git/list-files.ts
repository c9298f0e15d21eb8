import { git } from "./run-git.ts";

export interface ListedFile {
  path: string;
  blob: string;
  bytes: number;
  symlink: boolean;
}

const ENTRY = /^(?<mode>\d+) blob (?<blob>\w+) +(?<size>\d+)\t(?<path>.+)$/s;

/** The revision's files at or below `paths`, or all of them. */
export async function listFiles(gitDir: string, revision: string, paths: string[] = []): Promise<ListedFile[]> {
  const listing = await git(gitDir, ["ls-tree", "-r", "-l", "-z", revision, "--", ...paths.map((path) => `./${path}`)]);
  return listing
    .toString()
    .split("\0")
    .flatMap((entry) => {
      const { mode, blob, size, path } = ENTRY.exec(entry)?.groups ?? {};
      return blob && path ? { path, blob, bytes: Number(size), symlink: mode === "120000" } : [];
    });
}

/** The id of each file's content, by path. A path that is no file of the revision is absent. */
export async function blobIds(gitDir: string, revision: string, paths: string[]): Promise<Map<string, string>> {
  const files = paths.length > 0 ? await listFiles(gitDir, revision, [...new Set(paths)]) : [];
  return new Map(files.map(({ path, blob }) => [path, blob]));
}
