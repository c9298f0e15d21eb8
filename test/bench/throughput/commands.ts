import { endGoal, FIX_CONFIG, react } from "../main-job.ts";
import { maintainerOf } from "./pull-requests.ts";
import type { Stage } from "./stage.ts";

/** Makes a repository, and gives a function that times one command in it, until an agent holds the turn. */
export async function commandTimer({ github, env }: Stage, repository: string) {
  const maintainer = maintainerOf(github);
  const issues = `/repos/${await maintainer.createRepository(repository, FIX_CONFIG)}/issues`;
  return async (times: number[]) => {
    const { number } = await maintainer.api<any>("POST", issues, { title: "A bug", body: "It breaks." });
    const command = () => maintainer.api("POST", `${issues}/${number}/comments`, { body: "/fixloop fix" });
    await endGoal(env, await react(env, times, command));
  };
}
