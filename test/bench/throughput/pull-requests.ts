import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { Person } from "../../../src/simulator/person.ts";

const PULLS_A_REPOSITORY = 50;

/** What GitHub has of a pull request now. */
export interface PullRequest {
  repository: { id: number; node_id: string; name: string; full_name: string; owner: { login: string } };
  number: number;
  head: string;
  updatedAt: string;
  /** Its newest, which has passed. */
  checkRun: number;
}

export const CHECK_NAME = "build";

export function maintainerOf(github: string) {
  return new Person(github, "maintainer");
}

export async function control(github: string, method: string, path: string, body?: object) {
  const response = await fetch(`${github}/_sim${path}`, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`The simulator refused ${path}: ${await response.text()}`);
  return response;
}

/** Pull requests with a head each of their own, which Fixloop has been asked to watch. */
export async function openPullRequests(github: string, count: number): Promise<PullRequest[]> {
  const maintainer = maintainerOf(github);
  async function fillRepository(index: number) {
    const config = { ".github/fixloop.yml": "reviewers: { count: 0 }\n" };
    const name = await maintainer.createRepository(`project-${index}`, config);
    await pushTopics(github, name);
    const pulls: PullRequest[] = [];
    for (let topic = 0; topic < PULLS_A_REPOSITORY; topic++) {
      const request = { title: "A change", head: `topic-${topic}`, base: "main" };
      const { number, head, base, updated_at } = await maintainer.api<any>("POST", `/repos/${name}/pulls`, request);
      pulls.push({ repository: base.repo, number, head: head.sha, updatedAt: updated_at, checkRun: 0 });
    }
    return pulls;
  }
  const repositories = await withoutWebhooks(github, () =>
    Promise.all(Array.from({ length: count / PULLS_A_REPOSITORY }, (_, index) => fillRepository(index))),
  );
  const pulls = repositories.flat();
  await changePullRequests(github, pulls);
  for (const { repository, number } of pulls)
    await maintainer.api("POST", `/repos/${repository.full_name}/issues/${number}/comments`, {
      body: "/fixloop watch",
    });
  return pulls;
}

/** Edits each and runs its check again, unannounced: the benchmark sends the webhooks itself. */
export function changePullRequests(github: string, pulls: PullRequest[]) {
  const maintainer = maintainerOf(github);
  return withoutWebhooks(github, async () => {
    for (const pull of pulls) {
      const path = `/repos/${pull.repository.full_name}`;
      const run = { name: CHECK_NAME, head_sha: pull.head, conclusion: "success" };
      pull.checkRun = (await maintainer.api<any>("POST", `${path}/check-runs`, run)).id;
      const edit = { title: `A change, checked by run ${pull.checkRun}` };
      pull.updatedAt = (await maintainer.api<any>("PATCH", `${path}/pulls/${pull.number}`, edit)).updated_at;
    }
  });
}

async function withoutWebhooks<Result>(github: string, work: () => Promise<Result>): Promise<Result> {
  await control(github, "POST", "/faults/deliveries", { effect: "lose", count: "always" });
  const result = await work();
  await control(github, "DELETE", "/faults");
  return result;
}

/** In one push, since the API would take five calls for each. */
async function pushTopics(github: string, name: string) {
  const cwd = await mkdtemp(join(tmpdir(), "fixloop-bench-"));
  const commit = (topic: number) =>
    `commit refs/heads/topic-${topic}\ncommitter Maintainer <maintainer@example.com> 1700000000 +0000\n` +
    `data <<END\nA change\nEND\nfrom refs/heads/main^0\nM 644 inline change.md\ndata <<END\nChange ${topic}\nEND\n\n`;
  const input = Array.from({ length: PULLS_A_REPOSITORY }, (_, topic) => commit(topic)).join("");
  try {
    await execa("git", ["clone", "--bare", `${github.replace("//", "//maintainer:maintainer@")}/${name}.git`, cwd]);
    await execa("git", ["fast-import"], { cwd, input });
    await execa("git", ["push", "--all", "origin"], { cwd });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
