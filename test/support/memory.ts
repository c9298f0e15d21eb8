import { CONFIG, fixWith, type Repo, type Script, VALIDATION } from "./repo.ts";

export const configured = (memory: string) => ({ [CONFIG]: `${VALIDATION}memory: { ${memory} }\n` });
export const BOTH = configured("recall: true, write_back: true");

export const TAUGHT = fixWith(
  {},
  {
    why: "addNumbers had the wrong operator",
    lesson: { symptom: "Adding two numbers gives their difference", keywords: "plus", confidence: "High" },
  },
);
/** The same symptom in other words. */
export const AGAIN = {
  title: "Sums are off",
  body: "When I add a number to another, I get what is different instead.",
};

/** An issue carried to its open pull request. */
export async function proposed(repo: Repo, script: Script = TAUGHT) {
  const issue = await repo.start();
  const turn = await repo.fix(script);
  return { issue, turn, pull: (await repo.status(issue)).pullRequest as number };
}

export async function mergeIn(repo: Repo, { issue, pull }: { issue: number; pull: number }) {
  const commit = await repo.merge(pull, "squash");
  await repo.reach(issue, "merged");
  await repo.world.settle();
  return commit;
}

export async function merged(repo: Repo, script?: Script) {
  const goal = await proposed(repo, script);
  return { ...goal, commit: await mergeIn(repo, goal) };
}

export async function listed(repo: Repo) {
  await repo.world.settle();
  return repo.world.operator("GET", `/memory/${repo.name}`);
}

/** A new issue's first turn. */
export async function claimed(repo: Repo, text = AGAIN, request: object = {}) {
  const issue = await repo.start(text);
  return repo.claim({ repository: repo.name, issue, waitSeconds: 20, ...request });
}

export async function search(repo: Repo, turn: { id: string }, query: string) {
  return (await repo.world.agentApi(repo.token, `/turns/${turn.id}/memory`, { query })).body;
}

export async function eventsOf(repo: Repo, kind: string): Promise<any[]> {
  const { id } = await repo.api("GET", "");
  const rows = repo.world.db.selectFrom("events").selectAll().where("repository_id", "=", id).where("kind", "=", kind);
  return (await rows.orderBy("position").execute()).map(({ data }) => data);
}

export const states = async (repo: Repo) => (await listed(repo)).cards.map(({ state }: any) => state);
