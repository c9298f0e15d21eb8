import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { seededRandom } from "../../src/simulator/control/random.ts";
import { daemon } from "../support/cli.ts";
import { CONFIG } from "../support/repo.ts";
import { freshScaled } from "../support/storage.ts";
import { World } from "../support/world.ts";

const [AGENTS, REPOSITORIES, ISSUES_EACH, TIGHT_BUDGET] = [50, 5, 100, 37];
const LEASE_SECONDS = 10;
const DONE = { result: { reproduction: "missing", summary: "Works here" } };

const world = new World();
let second: Awaited<ReturnType<typeof daemon>>;

beforeAll(async () => {
  await world.start({ FIXLOOP_LEASE_SECONDS: String(LEASE_SECONDS) }, freshScaled);
  const { databaseUrl, redisUrl } = world.storage.settings as any;
  second = await daemon(["serve"], { ...world.env, PORT: "0", DATABASE_URL: databaseUrl, REDIS_URL: redisUrl });
});
afterAll(async () => {
  await second?.stop();
  await world.stop();
});

test(`${AGENTS} agents race for ${REPOSITORIES * ISSUES_EACH} tasks through two servers on real Postgres`, async () => {
  const budgets = new Map<string, number>();
  for (let index = 0; index < REPOSITORIES; index++) {
    const perDay = index === 0 ? TIGHT_BUDGET : 1000;
    const repo = await world.repo({ [CONFIG]: `limits: { turns_per_day: ${perDay}, turns_per_issue: 2 }\n` });
    budgets.set(repo.name, perDay);
    for (let count = 0; count < ISSUES_EACH; count++) await repo.comment(await repo.issue(), "/fixloop fix");
    await world.settle();
  }

  const servers = [world.env.FIXLOOP_URL, /http:\S+/.exec(second.line)?.[0]];
  const random = seededRandom(1);
  const held: { task: string; repository: string; fence: number; answer: number; late: boolean }[] = [];
  let finished = false;
  async function agent(index: number) {
    const { token } = await world.operator("POST", "/tokens", { name: `agent-${index}` });
    const post = (path: string, body: object) =>
      fetch(`${servers[index % 2]}/api/v1/turns/${path}`, {
        method: "POST",
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify(body),
      });
    while (!finished) {
      const claim = await post("claim", { waitSeconds: 1 });
      expect([200, 204]).toContain(claim.status);
      if (claim.status === 204) continue;
      const { id, repository, issue, lease } = (await claim.json()) as any;
      // One in ten sleeps through its lease, and then hands in all the same.
      const late = random() < 0.1;
      if (late) await sleep(lease.expiresInSeconds * 1000 + 50);
      const { status: answer } = await post(`${id}/result`, DONE);
      held.push({ task: `${repository}#${issue.number}`, repository, fence: lease.fence, answer, late });
    }
  }
  const agents = Promise.all(Array.from({ length: AGENTS }, (_, index) => agent(index)));
  const drained = vi.waitFor(
    async () =>
      expect(
        await world.db
          .selectFrom("tasks")
          .select("id")
          .where("state", "in", ["eligible", "leased", "waiting"])
          .execute(),
      ).toEqual([]),
    { timeout: 300_000, interval: 500 },
  );
  await Promise.all([agents, drained.finally(() => (finished = true))]);

  // As the agents saw it.
  const late = held.filter((turn) => turn.late);
  const accepted = held.filter(({ answer }) => answer === 200).map(({ task }) => task);
  expect(late.length).toBeGreaterThan(20);
  expect(new Set(late.map(({ answer }) => answer))).toEqual(new Set([409]));
  expect(new Set(held.map(({ answer }) => answer))).toEqual(new Set([200, 409]));
  expect(new Set(accepted).size).toBe(accepted.length);
  expect(new Set(held.map(({ task, fence }) => `${task} ${fence}`)).size).toBe(held.length);
  expect(Math.max(...held.map(({ task }) => held.filter((other) => other.task === task).length))).toBe(2);
  for (const [name, perDay] of budgets) {
    const turns = held.filter(({ repository }) => repository === name);
    if (perDay === TIGHT_BUDGET) expect(turns).toHaveLength(perDay);
    else expect(new Set(turns.map(({ task }) => task)).size).toBe(ISSUES_EACH);
  }

  // As the database has it.
  const { rows } = await sql<any>`select
    (select count(*) from turns a join turns b on a.task_id = b.task_id and a.fence < b.fence
      where a.state <> 'void' and (a.state <> 'expired' or b.claimed_at < a.expires_at)) as overlapping,
    (select sum(turns)::int8 from daily_budgets) as reserved,
    (select sum(turns_spent)::int8 from goals) as spent,
    (select count(*) from goals where stage = 'triaged') as triaged
  `.execute(world.db);
  expect(rows).toEqual([{ overlapping: 0, reserved: held.length, spent: held.length, triaged: accepted.length }]);
  console.info(`${held.length} turns, ${accepted.length} accepted, ${late.length} late and refused`);
});
