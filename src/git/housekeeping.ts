import { readdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { NETWORK_TIMEOUT_MS } from "./remote.ts";
import { git } from "./run-git.ts";

/** Marks, by its age, when a mirror was last compacted. */
export const COMPACTED_FILE = "compacted";

/** Beside the mirrors: where patches are applied. */
export const DRAFTS_FOLDER = "drafts";

const COMPACT_EVERY_MS = 24 * 60 * 60_000;
const MAX_PACKS = 50;
const ANY_LEFTOVER = /^(tmp_|\.tmp-)|\.(lock|keep|pid|new)$/;
/** Longer than any git command may run. */
const ABANDONED_AFTER_MS = 4 * NETWORK_TIMEOUT_MS;

async function isOlder(path: string, ageMs: number): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats !== undefined && Date.now() - stats.mtimeMs > ageMs;
}

/** None in a folder that has not been needed yet. */
export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? [] : Promise.reject(error),
  );
}

async function removeLeftovers(folder: string, leftover: RegExp): Promise<void> {
  for (const name of await namesIn(folder)) {
    const path = join(folder, name);
    if (leftover.test(name) && (await isOlder(path, ABANDONED_AFTER_MS))) {
      await rm(path, { recursive: true, force: true });
    }
  }
}

export function removeAbandonedScratch(folder: string): Promise<void> {
  return removeLeftovers(folder, /^scratch-/);
}

/** When it is due: removes what killed processes left, and joins the packs. */
export async function keepHouse(gitDir: string): Promise<void> {
  const marker = join(gitDir, COMPACTED_FILE);
  const packs = (await readdir(join(gitDir, "objects/pack"))).filter((name) => name.endsWith(".pack"));
  if (packs.length <= MAX_PACKS && !(await isOlder(marker, COMPACT_EVERY_MS))) return;
  await writeFile(marker, new Date().toISOString());
  await removeAbandonedScratch(dirname(gitDir));
  await removeLeftovers(gitDir, ANY_LEFTOVER);
  await removeLeftovers(join(gitDir, "objects/pack"), ANY_LEFTOVER);
  await git(gitDir, ["gc", "--quiet", "--prune=1.day.ago"], {
    timeoutMs: NETWORK_TIMEOUT_MS,
    config: { "gc.writeCommitGraph": "false", "repack.writeBitmaps": "false" },
  });
}
