import type { Chat } from "../chat/config.ts";
import type { Mirror, Mirrors } from "../git/mirror.ts";
import type { GitHub, RepositoryRef } from "../github/client.ts";
import { statusOf } from "../github/errors.ts";
import type { Store } from "../kernel/transaction.ts";
import type { MemorySettings } from "../memory/settings.ts";

/** All that a workflow may touch. */
export interface App extends Store {
  github: GitHub;
  chat: Chat;
  memory: MemorySettings;
  mirrors: Mirrors;
  /** The accounts that the operator serves, in lower case. Absent: all. */
  accounts?: string[];
  /** The values of our own credentials, which no patch or text may contain. */
  secrets: readonly string[];
}

export function serves({ accounts }: App, repository: string): boolean {
  return accounts?.includes(repository.toLowerCase().split("/")[0] ?? "") ?? true;
}

/** Runs git work in the repository's mirror, once more with a new token if the cached one has died. */
export async function withMirror<Result>(
  { github, mirrors }: App,
  repository: RepositoryRef,
  work: (mirror: Mirror) => Promise<Result>,
): Promise<Result> {
  const mirror = mirrors.of(repository.id, async () => ({
    url: github.gitUrl(repository),
    token: await github.repositoryToken(repository),
  }));
  try {
    return await work(mirror);
  } catch (error) {
    if (statusOf(error) !== 401) throw error;
    github.forgetRepositoryToken(repository);
    return work(mirror);
  }
}
