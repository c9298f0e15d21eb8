import { randomUUID } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DRAFTS_FOLDER, removeAbandonedScratch } from "./housekeeping.ts";
import { HEADING_ATTRIBUTES } from "./hunk-headings.ts";

/** Does `work` in a repository that reads the mirror's objects, and is deleted with all that was written to it. */
export async function inScratch<Result>(mirror: string, work: (gitDir: string) => Promise<Result>): Promise<Result> {
  // All mirrors share the folder, so that work on any of them clears what a killed process left.
  const folder = join(dirname(mirror), DRAFTS_FOLDER);
  const gitDir = join(folder, `scratch-${randomUUID()}`);
  const files = {
    HEAD: "ref: refs/heads/main\n",
    config: "[core]\n\tbare = true\n",
    "info/attributes": HEADING_ATTRIBUTES,
    "objects/info/alternates": `${mirror}/objects\n`,
  };
  try {
    for (const name of ["refs", "info", "objects/info"])
      await mkdir(join(gitDir, name), { recursive: true, mode: 0o700 });
    for (const [name, content] of Object.entries(files)) await writeFile(join(gitDir, name), content);
    await removeAbandonedScratch(folder);
    return await work(gitDir);
  } finally {
    await rm(gitDir, { recursive: true, force: true, maxRetries: 3 });
  }
}
