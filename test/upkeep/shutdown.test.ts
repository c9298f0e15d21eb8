import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { describeBoth, describeScaled, latch } from "../platform/storage/deployments.ts";
import { fixloop } from "../support/cli.ts";
import { type FreshStorage, freshScaled } from "../support/storage.ts";
import { envFor, startWorld } from "./support.ts";

/** The simulator, with pushes held back until the test lets them through. */
async function slowGitHub(target: string) {
  const [arrived, released] = [latch(), latch()];
  const server = createServer((incoming, outgoing) => {
    const isPush = incoming.url?.endsWith("/git-receive-pack");
    if (isPush) arrived.open();
    const { method, headers } = incoming;
    const forward = () =>
      incoming.pipe(
        request(`${target}${incoming.url}`, { method, headers, agent: false }, (reply) =>
          reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
        ).on("error", () => outgoing.destroy()),
      );
    void (isPush ? released.opened.then(forward) : forward());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    arrived: arrived.opened,
    release: released.open,
  };
}

/** A real process that is in the middle of pushing a proven patch. */
async function pushing(command: "serve" | "worker", fresh: () => Promise<FreshStorage>) {
  const world = await startWorld({}, fresh);
  const repo = await world.repo();
  const issue = await repo.start();
  await repo.agentTurn();
  const proof = await repo.claim();
  await world.settle();
  await world.service.close();
  if (command === "worker") await world.startApp({ server: true, workers: false });

  const github = await slowGitHub(world.simulator.url);
  const running = fixloop([command], { ...(await envFor(world, world.storage)), GHE_HOST: github.host });
  onTestFinished(async () => void (running.kill("SIGKILL") && (await running)));
  await once(running.stdout, "data");
  // Not execa's own kill, which follows up with SIGKILL.
  const stop = async () => process.kill(running.pid as number, "SIGTERM") && (await running);
  await repo.reportProven(proof);
  await github.arrived;

  const pushState = async () => {
    await world.service.close();
    await world.startApp({ server: true, workers: false });
    return (await world.db.selectFrom("effects").select("state").where("key", "like", "push:%").execute())[0]?.state;
  };
  const carryOn = async () => {
    // As if the locks of the stopped process had run out.
    await world.db.updateTable("effects").set({ due_at: new Date() }).execute();
    await world.service.close();
    await world.startApp();
    await repo.reach(issue, "review_wait");
    expect([(await repo.pulls()).length, (await repo.ownBranches()).length]).toEqual([1, 1]);
  };
  return { world, repo, github, stop, pushState, carryOn };
}

describeBoth((fresh) => {
  test("on SIGTERM, serve ends long polls, and finishes the request and the job in flight", async () => {
    const { world, repo, github, stop, pushState, carryOn } = await pushing("serve", fresh);
    const { FIXLOOP_URL, FIXLOOP_ADMIN_TOKEN } = world.env;
    const post = async (path: string, token: unknown) => {
      const headers = { authorization: `Bearer ${token}`, expect: "100-continue" };
      const call = request(`${FIXLOOP_URL}/api/v1${path}`, { method: "POST", headers });
      const status = once(call, "response").then(([reply]) => reply.resume().statusCode);
      await once(call, "continue");
      return { call, status };
    };
    const poll = await post("/turns/claim", repo.token);
    poll.call.end('{"waitSeconds": 25}');
    const slow = await post("/tokens", FIXLOOP_ADMIN_TOKEN);

    const stopped = stop();
    // Which tells a runner to claim again, after a pause.
    expect(await poll.status).toBe(503);
    await expect(fetch(`${FIXLOOP_URL}/healthz`)).rejects.toThrow();
    slow.call.end('{"name": "late"}');
    expect(await slow.status).toBe(200);
    github.release();
    expect(await stopped).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining("unfinished") });

    expect(await pushState()).toBe("done");
    expect(await world.operator("GET", "/tokens")).toContainEqual(expect.objectContaining({ name: "late" }));
    await carryOn();
  }, 120_000);

  test("a job that never ends does not keep serve alive, and is taken up by the next start", async () => {
    const { stop, pushState, carryOn } = await pushing("serve", fresh);
    expect(await stop()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("jobs unfinished") });
    expect(await pushState()).toBe("pending");
    await carryOn();
  }, 120_000);
});

describeScaled("a worker", () => {
  test("finishes its job on SIGTERM", async () => {
    const { github, stop, pushState, carryOn } = await pushing("worker", freshScaled);
    const stopped = stop();
    setTimeout(github.release, 500);
    expect((await stopped).exitCode).toBe(0);
    expect(await pushState()).toBe("done");
    await carryOn();
  }, 120_000);
});
