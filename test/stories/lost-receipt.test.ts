import { expect, test } from "vitest";
import { useWorld } from "../support/world.ts";

const world = useWorld();

/** A goal that has asked GitHub for its pull request, and cannot learn what came of that. */
async function unanswered(when: "before" | "after") {
  const repo = await world.repo();
  const issue = await repo.start();
  const fault = { actor: "fixloop[bot]", path: `/${repo.name}/pulls$`, status: 502 };
  await world.control("/faults/requests", { ...fault, method: "POST", when });
  await world.control("/faults/requests", { ...fault, method: "GET", count: "always" });
  await repo.agentTurn();
  await repo.verifyTurn();
  const hasLooked = async () =>
    (await world.requests()).some(({ method, path }) => method === "GET" && path.endsWith(`/${repo.name}/pulls`));
  await expect.poll(hasLooked).toBe(true);

  async function recover() {
    const open = world.db.selectFrom("subjects").select("facts").where("number", "=", issue);
    await expect.poll(async () => (await open.execute()).some(({ facts }) => facts.state === "open")).toBe(false);
    await world.control("/faults", {}, "DELETE");
    await world.settle();
  }
  return { repo, issue, recover };
}

test("a pull request that is merged before its receipt is stored still counts as merged", async () => {
  const { repo, issue, recover } = await unanswered("after");
  const [{ number }] = await repo.pulls();
  await repo.merge(number);
  await recover();
  expect(await repo.status(issue)).toMatchObject({ stage: "merged", pullRequest: number });
});

test("one that GitHub never made is not opened once the issue is closed", async () => {
  const { repo, issue, recover } = await unanswered("before");
  await repo.api("PATCH", `/issues/${issue}`, { state: "closed" });
  await recover();
  expect(await repo.status(issue)).toMatchObject({ stage: "closed", pullRequest: null });
  expect(await repo.pulls()).toEqual([]);
});
