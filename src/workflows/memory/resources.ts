import { listFiles } from "../../git/list-files.ts";
import { readBlobs } from "../../git/objects.ts";
import type { IndexEntry } from "../../kernel/memory-index.ts";
import { type MemoryDocument, MemoryError } from "../../memory/provider.ts";
import { digest } from "../../platform/digest.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { pathMatcher } from "../../policy/patch/path-patterns.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import { type App, withMirror } from "../app.ts";

const MAX_FILES = 2000;
const MAX_FILE_BYTES = 100 * 1024;
const HEADING = /^#{1,3} .+/gm;

/** The files of a revision that the config wants indexed. */
export async function resourcesAt(app: App, repository: Repository, revision: string): Promise<IndexEntry[]> {
  const isWanted = pathMatcher(repository.config.memory.resource_paths, { ignoreCase: false });
  const all = await withMirror(app, repository, (mirror) =>
    mirror.read([revision], (gitDir) => listFiles(gitDir, revision)),
  );
  const files = all.filter(({ path, bytes, symlink }) => !symlink && bytes <= MAX_FILE_BYTES && isWanted(path));
  if (files.length > MAX_FILES)
    throw new MemoryError(`memory.resource_paths matches ${files.length} files, and at most ${MAX_FILES} are indexed.`);
  return files.map(({ path, blob }) => ({
    id: `r-${digest([path, blob]).slice(0, 16)}`,
    lane: "resources",
    path,
    blob,
  }));
}

/** A binary file is found by its path alone. */
export async function readResources(
  app: App,
  repository: Repository,
  revision: string,
  entries: IndexEntry[],
): Promise<MemoryDocument[]> {
  const ids = entries.map(({ blob }) => String(blob));
  const blobs = await withMirror(app, repository, (mirror) =>
    mirror.read([revision], (gitDir) => readBlobs(gitDir, ids, 2 * MAX_FILE_BYTES * ids.length)),
  );
  const documents = entries.map(async ({ id, path }, index) => {
    const blob = blobs[index];
    const body = !blob || blob.includes(0) ? "" : redactSecrets(new TextDecoder().decode(blob), app.secrets);
    return { id, title: String(path), gist: body.match(HEADING)?.join("\n") ?? "", body };
  });
  return Promise.all(documents);
}
