import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { QUEUE_NAMES } from "../../src/platform/storage/queues.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();

const basic = (password: unknown) => `Basic ${btoa(`anyone:${password}`)}`;
const get = (path: string, authorization = `Bearer ${world.env.FIXLOOP_ADMIN_TOKEN}`, method = "GET") =>
  fetch(`${world.env.FIXLOOP_URL}${path}`, { method, headers: { authorization } });

async function scrape() {
  const text = await (await get("/metrics")).text();
  const samples = [...text.matchAll(/^([^#\s]+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]);
  return { text, values: Object.fromEntries(samples) };
}

test.each(["/metrics", "/queues", "/queues/", "/queues/api/queues", "/queues/static/favicon.ico"])(
  "%s takes the operator's token, as a bearer or a password, and no other",
  async (path) => {
    const { token } = await world.operator("POST", "/tokens", { name: "agent" });
    for (const wrong of ["", `Bearer ${token}`, basic(token), basic(""), "Basic !"]) {
      const refusal = await get(path, wrong);
      expect([refusal.status, refusal.headers.get("www-authenticate")]).toEqual([401, expect.stringMatching(/^Basic/)]);
    }
    expect([(await get(path)).status, (await get(path, basic(world.env.FIXLOOP_ADMIN_TOKEN))).status]).toEqual([
      200, 200,
    ]);
  },
);

test("the metrics count what is in the database and the queues, and name no repository", async () => {
  const repo = await world.repo();
  await repo.start();
  await repo.claim();
  await repo.start();
  await world.service.close();
  await world.startApp({ server: true, workers: false });
  await repo.comment(1, "/fixloop help");
  await world.simulator.idle();
  await sql`insert into failures (kind, key, queue, tries, faults, error, parked_at)
    values ('effect', 'key', 'effects', 1, 0, 'Refused', now() - interval '100 seconds')`.execute(world.db);

  await expect
    .poll(async () => (await scrape()).values['fixloop_queue_jobs{queue="commands",state="waiting"}'])
    .toBe(1);
  const { text, values } = await scrape();
  expect(values).toMatchObject({
    'fixloop_up{part="database"}': 1,
    'fixloop_goals{stage="working"}': 1,
    'fixloop_goals{stage="queued"}': 1,
    'fixloop_goals{stage="merged"}': 0,
    'fixloop_tasks{state="eligible"}': 1,
    'fixloop_running_turns{kind="fix"}': 1,
    'fixloop_open_gates{kind="stuck"}': 0,
    'fixloop_pending{queue="commands"}': 1,
    'fixloop_parked{kind="effect"}': 1,
  });
  expect(values['fixloop_parked_oldest_seconds{kind="effect"}']).toBeGreaterThanOrEqual(100);
  expect(values.process_resident_memory_bytes).toBeGreaterThan(0);
  expect(text).not.toMatch(/maintainer|project-/);
  const depth = { queue: "commands", waiting: 1, active: 0, delayed: 0, pending: 1 };
  expect(await world.operator("GET", "/queues")).toContainEqual(depth);

  const { queues } = (await (await get("/queues/api/queues?activeQueue=commands")).json()) as any;
  expect(queues.map(({ name }: any) => name)).toEqual(QUEUE_NAMES);
  expect(queues[0]).toMatchObject({ readOnlyMode: true, counts: { waiting: 1 }, jobs: [{ name: "run" }] });
  for (const path of ["/queues/api/queues/commands/empty", "/queues/api/queues/pause"])
    expect((await get(path, undefined, "PUT")).status).toBe(405);
  expect(await world.operator("GET", "/queues")).toContainEqual(depth);
});

test("a part that is down leaves out only its own series", async () => {
  const counts = vi.spyOn(world.service.app.queues, "counts").mockRejectedValue(new Error("Down"));
  const { text, values } = await scrape().finally(() => counts.mockRestore());
  expect(values).toMatchObject({ 'fixloop_up{part="queues"}': 0, 'fixloop_up{part="database"}': 1 });
  expect(text).not.toContain("fixloop_queue_jobs");
});

test("the board's page loads only what this server has", async () => {
  const page = await get("/queues");
  expect(page.headers.get("content-security-policy")).toContain("default-src 'self'");
  const html = await page.text();
  const assets = [...html.matchAll(/<(?:script|link)[^>]* (?:src|href)="([^"]+)"/g)].map(([, url]) => url);
  expect(html).not.toMatch(/https?:/);
  expect(assets.length).toBeGreaterThan(3);
  for (const asset of assets) expect((await get(`/queues/${asset}`)).status).toBe(200);
  expect((await get("/queues/api/redis/stats")).status).toBe(200);
});
