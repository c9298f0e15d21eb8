import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Drafts } from "./drafts.ts";
import { GitError } from "./git-error.ts";
import { COMPACTED_FILE, keepHouse } from "./housekeeping.ts";
import { HEADING_ATTRIBUTES } from "./hunk-headings.ts";
import { hasObject } from "./objects.ts";
import { download, type Remote } from "./remote.ts";
import { git } from "./run-git.ts";

/** Tells a mirror from the one that replaced it, and by its age when it was last used. */
const IDENTITY_FILE = "identity";
const ATTEMPTS = 3;

/** Node's file errors name the path. A failed write to an open file has none, and is the disk's fault just the same. */
export function withoutPath(error: unknown): unknown {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) return error;
  return new GitError(`The mirror's folder cannot be used (${error.code}).`, { isOutage: true });
}

const isDamage = (error: unknown): boolean => error instanceof GitError && error.damaged;

/** A bare repository on disk that other processes share, and that may vanish at any moment. */
export class Store {
  readonly gitDir: string;
  readonly drafts = new Drafts();
  readonly #downloads = new Map<string, Promise<void>>();
  #lastDownload: Promise<unknown> = Promise.resolve();

  constructor(gitDir: string) {
    this.gitDir = gitDir;
  }

  /** Does `work` in the repository, and again in a new one if it was deleted meanwhile or proves damaged. */
  async use<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
        const identity = (await this.#identity()) ?? (await this.#create());
        if (!identity) continue;
        await this.#markUsed();
        const [outcome] = await Promise.allSettled([work()]);
        if ((await this.#identity()) !== identity) continue;
        if (outcome.status === "fulfilled") return outcome.value;
        if (attempt === ATTEMPTS || !isDamage(outcome.reason)) throw outcome.reason;
        await this.discard();
      }
    } catch (error) {
      throw withoutPath(error);
    }
    throw new GitError("The mirror kept being deleted while it was in use.");
  }

  /** Downloads take turns, since each may bring most of what the next one needs. */
  async fetch(revision: string, remote: () => Promise<Remote>): Promise<void> {
    if (await hasObject(this.gitDir, revision)) return;
    let pending = this.#downloads.get(revision);
    if (!pending) {
      pending = this.#lastDownload
        .then(() => this.#download(revision, remote))
        .finally(() => this.#downloads.delete(revision));
      this.#downloads.set(revision, pending);
      this.#lastDownload = Promise.allSettled([pending]);
    }
    await pending;
  }

  async #download(revision: string, remote: () => Promise<Remote>): Promise<void> {
    if (await hasObject(this.gitDir, revision)) return;
    await download(this.gitDir, await remote(), revision);
    // An untidy mirror still works, and another process may be tidying it.
    await keepHouse(this.gitDir).catch(() => {});
  }

  async idleMs(): Promise<number> {
    const stats = await stat(join(this.gitDir, IDENTITY_FILE)).catch(() => undefined);
    return Date.now() - (stats?.mtimeMs ?? 0);
  }

  /** A mirror that has just vanished is noticed after the work. */
  async #markUsed(): Promise<void> {
    const now = new Date();
    await utimes(join(this.gitDir, IDENTITY_FILE), now, now).catch(() => {});
  }

  #identity(): Promise<string | undefined> {
    return readFile(join(this.gitDir, IDENTITY_FILE), "utf8").catch(() => undefined);
  }

  #scratchFolder(): string {
    return join(dirname(this.gitDir), `scratch-${randomUUID()}`);
  }

  /** Builds the repository aside and moves it into place, so that nobody sees half of one. */
  async #create(): Promise<string | undefined> {
    const draft = this.#scratchFolder();
    await mkdir(join(draft, "info"), { recursive: true, mode: 0o700 });
    try {
      await git(draft, ["init", "--quiet", "--bare", "--template=", "--object-format=sha1"]);
      await writeFile(join(draft, "info/attributes"), HEADING_ATTRIBUTES);
      await writeFile(join(draft, COMPACTED_FILE), "");
      await writeFile(join(draft, IDENTITY_FILE), randomUUID());
      await rename(draft, this.gitDir);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "ENOTEMPTY" && code !== "EEXIST" && code !== "ENOENT") throw error;
      // In the way is either another process's new mirror or the remains of a deleted one.
      if (!(await this.#identity())) await this.discard();
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
    return this.#identity();
  }

  async discard(): Promise<void> {
    const remains = this.#scratchFolder();
    await rename(this.gitDir, remains).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    await rm(remains, { recursive: true, force: true, maxRetries: 3 });
  }
}
