import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { FIX } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const LEASE_MS = 2000;
const world = useWorld({ FIXLOOP_LEASE_SECONDS: String(LEASE_MS / 1000), FIXLOOP_SWEEP_SECONDS: "0.2" });
const NOT_FOUND = { result: { reproduction: "missing", summary: "Works here" } };

test("attempts are counted on the task, expired leases included, and a late holder is refused", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  const silent = await repo.claim();
  const second = await repo.claim();
  expect([silent.lease.fence, second.lease.fence]).toEqual([1, 2]);
  expect(await repo.call(silent, "result", NOT_FOUND)).toMatchObject({
    status: 409,
    body: { error: { code: "lease_lost" } },
  });
  expect((await repo.call(silent, "heartbeat")).status).toBe(409);

  await repo.agentTurn({ code: 'process.kill(process.pid, "SIGKILL");' });
  expect(await repo.status(issue)).toMatchObject({
    stage: "needs_decision",
    gates: [{ kind: "stuck" }],
    turnsSpent: 3,
  });
  expect(await repo.statusComment(issue)).toContain("3 attempts");
  expect(await repo.hasNoTurn()).toBe(true);

  await repo.say(issue, "/fixloop retry");
  await repo.fix();
  await repo.reach(issue, "review_wait");
});

test("heartbeats carry a turn past its first lease", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await repo.agentTurn({ ...FIX, code: `await new Promise((done) => setTimeout(done, ${1.5 * LEASE_MS}));` });
  expect(await repo.status(issue)).toMatchObject({ stage: "verifying", turnsSpent: 1 });
});

test("a result that is finished while the server is down is not lost, and the outage costs no attempt", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  const turn = repo.agentTurn({ ...FIX, code: "await new Promise((done) => setTimeout(done, 1000));" });
  await repo.reach(issue, "working");
  await world.service.close();
  await sleep(2 * LEASE_MS);
  await world.startApp();

  await turn;
  await repo.verifyTurn();
  expect(await repo.reach(issue, "review_wait")).toMatchObject({ turnsSpent: 1 });
});

test("workers expire no lease while only the API is down", async () => {
  const repo = await world.repo();
  await repo.start();
  const turn = await repo.claim();
  await world.service.close();
  await world.startApp({ server: false, workers: true });
  await sleep(2 * LEASE_MS);
  await world.service.close();
  await world.startApp();
  expect((await repo.call(turn, "result", NOT_FOUND)).status).toBe(200);
});

test("a lease that runs out while GitHub is slow to brief it costs no turn and no attempt", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  const { github } = world.service.app;
  const mint = github.mintToken.bind(github);
  const slow = vi.spyOn(github, "mintToken").mockImplementation(async (installation, scope) => {
    if (scope.permissions) {
      slow.mockRestore();
      await repo.reach(issue, "queued");
    }
    return mint(installation, scope);
  });
  const turn = await repo.claim();
  expect(turn.lease.fence).toBe(2);
  expect(await repo.status(issue)).toMatchObject({ turnsSpent: 0, setbacks: [] });
  await repo.call(turn, "release");
});
