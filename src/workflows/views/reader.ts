import type { Reach } from "../../github/sign-in.ts";
import type { RepositoryIds } from "../../kernel/scope.ts";
import { OPERATOR } from "../../policy/wording/replies.ts";

/** Who is looking, and what they may see and do. */
export interface Reader {
  login: string;
  repositoryIds: RepositoryIds;
  sees(repositoryId: number): boolean;
  seesName(repository: string): boolean;
  /** Decides only what is offered. GitHub is asked again before a command is carried out. */
  writes(repositoryId: number): boolean;
}

const always = (): boolean => true;

export const THE_OPERATOR: Reader = {
  login: OPERATOR,
  repositoryIds: "all",
  sees: always,
  seesName: always,
  writes: always,
};

export function person(login: string, reach: Reach[]): Reader {
  const byId = new Map(reach.map((each) => [each.id, each]));
  const names = new Set(reach.map(({ name }) => name.toLowerCase()));
  return {
    login,
    repositoryIds: [...byId.keys()],
    sees: (id) => byId.has(id),
    seesName: (name) => names.has(name.toLowerCase()),
    writes: (id) => byId.get(id)?.canWrite ?? false,
  };
}
