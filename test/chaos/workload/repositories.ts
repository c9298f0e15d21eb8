import type { Person } from "../../../src/simulator/person.ts";

const ASKING = { push: "ask", pull_request: "ask", review_request: "ask", merge: "ask" };

/** What each kind of repository sets under `authority`. */
const AUTHORITY = {
  plain: { review_request: "deny", merge: "deny" },
  reviewed: { merge: "allow" },
  asking: ASKING,
  denying: { push: "deny", pull_request: "deny", review_request: "deny", create_issue: "deny", merge: "deny" },
};

export type RepositoryKind = keyof typeof AUTHORITY;

export function deniedIn(kind: RepositoryKind): string[] {
  return Object.entries(AUTHORITY[kind]).flatMap(([action, setting]) => (setting === "deny" ? action : []));
}

export async function createRepository(maintainer: Person, name: string, kind: RepositoryKind): Promise<void> {
  const config = {
    validation: { test: "sh {files}" },
    limits: { turns_per_day: 100_000 },
    authority: AUTHORITY[kind],
    reviewers:
      kind === "plain"
        ? { count: 0 }
        : { maintainers: [{ paths: ["src/"], primary: ["reviewer"] }], deny: [maintainer.login] },
  };
  const files = { ".github/fixloop.yml": JSON.stringify(config), "src/0.txt": "fine\n", "test/0.sh": "true\n" };
  await maintainer.createRepository(name, files);
  await maintainer.api("PUT", `/repos/${name}/collaborators/reviewer`, { permission: "push" });
}
