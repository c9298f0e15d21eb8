import { randomUUID } from "node:crypto";
import { chmod, link, mkdir, open, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** The file's text, or nothing if it does not exist. */
export async function readPrivateFile(path: string): Promise<string | undefined> {
  return readFile(path, "utf8").catch(ignore("ENOENT"));
}

/**
 * Creates a file that only its owner can read, whole or not at all, and durably. A file that exists is kept, so of
 * several racing processes one wins, and all of them get its text back.
 */
export async function createPrivateFile(path: string, text: string): Promise<string> {
  const folder = dirname(path);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await chmod(folder, 0o700);
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, text, { mode: 0o600, flush: true });
    // Unlike a rename, a link never replaces its target.
    await link(draft, path).catch(ignore("EEXIST"));
  } finally {
    await rm(draft, { force: true });
  }
  await syncFolder(folder);
  await syncFolder(dirname(folder));
  return readFile(path, "utf8");
}

export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

function ignore(code: string): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (error.code !== code) throw error;
  };
}
