import { resolve } from "node:path";
import type { Changes } from "../policy/patch/tree-changes.ts";
import { ObjectId } from "../protocol/fields.ts";
import { type AppliedPatch, applyPatch, buildTree, type PatchProblem } from "./apply-patch.ts";
import { readChanges } from "./changes.ts";
import type { Recipe } from "./drafts.ts";
import { explainFailure, GitError } from "./git-error.ts";
import { DRAFTS_FOLDER, namesIn, removeAbandonedScratch } from "./housekeeping.ts";
import { hasObject } from "./objects.ts";
import { readFiles, type TextFile } from "./read-files.ts";
import { type PushResult, type Remote, readHead, swapHead } from "./remote.ts";
import { git, tryGit } from "./run-git.ts";
import { inScratch } from "./scratch.ts";
import { Store, withoutPath } from "./store.ts";

export type { AppliedPatch, Changes, PatchProblem, PushResult, Remote, TextFile };

/** Called only when the network is needed. */
export type RemoteSource = (access: "read" | "write") => Promise<Remote>;

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  author: { name: string; email: string };
  date: Date;
}

type Work<Result> = (gitDir: string) => Promise<Result>;

/** What git-check-ref-format forbids. */
const BAD_BRANCH = /[\0- \x7f~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$/;

function branchRef(branch: string): string {
  if (BAD_BRANCH.test(branch)) throw new GitError("That is not a valid branch name.");
  return `refs/heads/${branch}`;
}

function checkIds(...ids: string[]): void {
  if (!ids.every((id) => ObjectId.safeParse(id).success)) throw new GitError("Expected a 40-digit git object id.");
}

/** The folder that holds every repository's mirror. */
export class Mirrors {
  readonly #directory: string;
  readonly #stores = new Map<number, Store>();

  constructor(directory: string) {
    this.#directory = resolve(directory);
  }

  of(repositoryId: number, remote: RemoteSource): Mirror {
    return new Mirror(this.#store(repositoryId), remote);
  }

  /** Deletes a repository's mirror, if there is one. */
  async remove(repositoryId: number): Promise<void> {
    const store = this.#store(repositoryId);
    this.#stores.delete(repositoryId);
    await store.discard().catch((error: unknown) => {
      throw withoutPath(error);
    });
  }

  /** The mirrors on this disk, with how long ago any process last used each. */
  async list(): Promise<{ repositoryId: number; idleMs: number }[]> {
    const ids = (await namesIn(this.#directory)).flatMap((name) => /^\d+(?=\.git$)/.exec(name) ?? []).map(Number);
    return Promise.all(ids.map(async (id) => ({ repositoryId: id, idleMs: await this.#store(id).idleMs() })));
  }

  /** Deletes what killed processes left: half-made mirrors, and drafts with a patch in them. */
  async removeLeftovers(): Promise<void> {
    await removeAbandonedScratch(this.#directory);
    await removeAbandonedScratch(resolve(this.#directory, DRAFTS_FOLDER));
  }

  #store(repositoryId: number): Store {
    const store = this.#stores.get(repositoryId) ?? new Store(resolve(this.#directory, `${repositoryId}.git`));
    this.#stores.set(repositoryId, store);
    return store;
  }
}

/** One repository's bare mirror: a cache that fetches what it lacks, and never checks out or runs anything. */
export class Mirror {
  readonly #store: Store;
  readonly #remote: RemoteSource;

  constructor(store: Store, remote: RemoteSource) {
    this.#store = store;
    this.#remote = remote;
  }

  /** Brings a commit and its whole history. */
  fetch(revision: string): Promise<void> {
    return this.#having([revision], async () => {});
  }

  /** Only this process knows the tree, and briefly, so apply the patch again in the job that commits and pushes it. */
  async apply(revision: string, patch: Uint8Array): Promise<AppliedPatch | PatchProblem> {
    const recipe = this.#recipeFor([revision]);
    const applied = await this.#drafting(recipe, (gitDir) => applyPatch(gitDir, revision, patch));
    if ("tree" in applied && applied.patch.length > 0) {
      const { tree, patch: screened } = applied;
      this.#store.drafts.keep(tree, recipe, (gitDir) => buildTree(gitDir, revision, screened));
    }
    return applied;
  }

  /** What differs between a commit and an applied tree, with the new content of each file. */
  async changes(base: string, tree: string): Promise<Changes> {
    return this.#drafting(this.#recipeFor([base], [tree]), async (gitDir) => {
      await requireTree(gitDir, tree);
      return readChanges(gitDir, base, tree);
    });
  }

  /** The matching files directly inside `folders`, where "" is the root. Throws if they are too many or too large. */
  readFiles(revisionOrTree: string, matches: (path: string) => boolean, folders: string[]): Promise<TextFile[]> {
    return this.#having([revisionOrTree], (gitDir) => readFiles(gitDir, revisionOrTree, matches, folders));
  }

  /** Lends the git directory, with these commits and their history in it, to work that only reads. */
  read<Result>(revisions: string[], work: Work<Result>): Promise<Result> {
    return this.#having(revisions, work);
  }

  /** The same input gives the same id. */
  async commit({ tree, parents, message, author, date }: NewCommit): Promise<string> {
    const time = `@${Math.floor(date.getTime() / 1000)} +0000`;
    const env = Object.fromEntries(
      ["AUTHOR", "COMMITTER"].flatMap((role) => [
        [`GIT_${role}_NAME`, author.name],
        [`GIT_${role}_EMAIL`, author.email],
        [`GIT_${role}_DATE`, time],
      ]),
    );
    const write = async (gitDir: string): Promise<string> => {
      await requireTree(gitDir, tree);
      const args = ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])];
      return (await git(gitDir, args, { env, input: `${message.trimEnd()}\n` })).toString().trim();
    };
    const recipe = this.#recipeFor(parents, [tree]);
    const commit = await this.#drafting(recipe, write);
    this.#store.drafts.keep(commit, recipe, write);
    return commit;
  }

  remoteHead(branch: string): Promise<string | undefined> {
    return this.#having([], async (gitDir) => readHead(gitDir, await this.#remote("read"), branchRef(branch)));
  }

  /** A commit contains itself. */
  contains(descendant: string, ancestor: string): Promise<boolean> {
    return this.#having([descendant], (gitDir) => descends(gitDir, descendant, ancestor));
  }

  /**
   * Fast-forwards the branch from exactly `expectedHead`, or creates it when that is undefined. A branch that is
   * already at `commit` counts as pushed, so a push whose answer was lost can be repeated.
   */
  async push(commit: string, branch: string, expectedHead: string | undefined): Promise<PushResult> {
    const result = await this.#having([commit], async (gitDir) => {
      const ref = branchRef(branch);
      if (expectedHead !== undefined && !(await descends(gitDir, commit, expectedHead))) {
        throw new GitError("The commit is not a fast-forward of the expected head.");
      }
      return swapHead(gitDir, await this.#remote("write"), ref, commit, expectedHead);
    });
    if (result.outcome === "pushed") this.#store.drafts.forget(commit);
    return result;
  }

  #recipeFor(revisions: string[], trees: string[] = []): Recipe {
    checkIds(...revisions, ...trees);
    return this.#store.drafts.recipeFor(revisions, trees);
  }

  /** For work that writes no object. */
  async #having<Result>(revisions: string[], work: Work<Result>): Promise<Result> {
    const recipe = this.#recipeFor(revisions);
    return recipe.steps.length > 0 ? this.#drafting(recipe, work) : this.#fetched(recipe.revisions, work);
  }

  #drafting<Result>({ revisions, steps }: Recipe, work: Work<Result>): Promise<Result> {
    return this.#fetched(revisions, (mirror) =>
      inScratch(mirror, async (gitDir) => {
        for (const step of steps) await step(gitDir);
        return work(gitDir);
      }),
    );
  }

  #fetched<Result>(revisions: string[], work: Work<Result>): Promise<Result> {
    return this.#store.use(async () => {
      for (const revision of new Set(revisions)) await this.#store.fetch(revision, () => this.#remote("read"));
      return work(this.#store.gitDir);
    });
  }
}

async function requireTree(gitDir: string, tree: string): Promise<void> {
  if (!(await hasObject(gitDir, tree))) throw new GitError("The mirror lacks that tree. Apply the patch again.");
}

async function descends(gitDir: string, descendant: string, ancestor: string): Promise<boolean> {
  checkIds(ancestor);
  // The descendant's history is all here, so what is missing is no part of it.
  if (!(await hasObject(gitDir, ancestor))) return false;
  const { exitCode, stderr } = await tryGit(gitDir, ["merge-base", "--is-ancestor", ancestor, descendant]);
  if (exitCode === 0) return true;
  if (exitCode === 1 && stderr === "") return false;
  throw explainFailure("merge-base", stderr);
}
