import { expect, test } from "vitest";
import { SHOP, setUp } from "./harness.ts";

async function controlled() {
  const world = await setUp();
  const sim = (path: string, body?: object) =>
    fetch(`${world.simulator.url}/_sim${path}`, body && { method: "POST", body: JSON.stringify(body) });
  return { ...world, sim, read: async (path: string): Promise<any> => (await sim(path)).json() };
}

test("each fault says how often it has applied", async () => {
  const { sim, read, call, ok } = await controlled();
  await sim("/faults/requests", { path: "/never$", status: 502 });
  await sim("/faults/requests", { path: "/labels$", status: 502, count: 2 });
  await sim("/faults/deliveries", { effect: "lose", event: "issues", count: "always" });
  for (let round = 0; round < 3; round++) {
    await call("alice", `GET ${SHOP}/labels`);
    await ok("alice", `POST ${SHOP}/issues`, { title: "A bug" });
  }
  expect(await read("/faults")).toEqual({ requests: [0, 2], deliveries: [3] });
});

test("the request log can be followed", async () => {
  const { sim, read, ok } = await controlled();
  const { length } = await read("/requests");
  await ok("alice", `GET ${SHOP}/labels`);
  expect(await read(`/requests?from=${length}`)).toMatchObject([{ path: `/api/v3${SHOP}/labels` }]);
  expect((await sim("/requests?from=last")).status).toBe(422);
});
