import { GitHub } from "../../src/github/client.ts";
import { createLog } from "../../src/platform/log.ts";
import { SHOP, setUp } from "../simulator/harness.ts";
import { NO_LIMITS } from "./no-limits.ts";

/** The App's client, on a simulator that has alice's repository `shop`. */
export async function simulatedGitHub() {
  const world = await setUp();
  const { url, app } = world.simulator;
  const github = new GitHub({
    ...app,
    appId: app.id,
    apiUrl: `${url}/api/v3`,
    webUrl: url,
    log: createLog("silent"),
    budget: NO_LIMITS,
  });
  const { id, node_id, full_name } = await world.ok("alice", `GET ${SHOP}`);
  const [installation] = await world.ok(world.jwt(), "GET /app/installations");
  const repository = { id, node_id, full_name, installation_id: installation.id };
  const main: string = (await world.ok("alice", `GET ${SHOP}/git/ref/heads/main`)).object.sha;
  return { ...world, github, repository, main };
}
