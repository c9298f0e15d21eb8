import { createHmac, randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Redis } from "ioredis";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { readManifest } from "../../src/platform/manifest.ts";
import { MAX_WEBHOOK_BYTES } from "../../src/webhooks/receiver.ts";
import { fixWith } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();
const MARKER = "PLANTED-7c1f0e";

function deliver(event: string, body: any, { id = randomUUID(), secret = world.env.WEBHOOK_SECRET as string } = {}) {
  const signature = createHmac("sha256", secret)
    .update(typeof body === "string" ? body : "")
    .digest("hex");
  return fetch(`${world.env.FIXLOOP_URL}/api/github/webhooks`, {
    method: "POST",
    headers: { "x-github-event": event, "x-github-delivery": id, "x-hub-signature-256": `sha256=${signature}` },
    body,
    duplex: "half",
  });
}

/** The database's rows and its files, the queue, and the log. */
async function everythingKept() {
  const kept = [await world.dump(), ...world.logs];
  const { settings } = world.storage;
  if (settings.kind === "embedded") {
    for (const entry of await readdir(settings.directory, { recursive: true, withFileTypes: true })) {
      if (entry.isFile()) kept.push(await readFile(join(entry.parentPath, entry.name), "latin1").catch(() => ""));
    }
  } else {
    const redis = new Redis(settings.redisUrl);
    const reads: any = {
      string: ["get"],
      hash: ["hgetall"],
      list: ["lrange", 0, -1],
      zset: ["zrange", 0, -1],
      set: ["smembers"],
      stream: ["xrange", "-", "+"],
    };
    for (const key of await redis.keys("fixloop:*")) {
      const [command, ...rest] = reads[await redis.type(key)] ?? ["exists"];
      kept.push(key, JSON.stringify(await redis.call(command, key, ...rest)));
    }
    redis.disconnect();
  }
  return kept;
}

const isKept = async (text: string) => (await everythingKept()).some((each) => each.includes(text));

test("the whole story delivered again, shuffled, writes nothing more; and nobody's text is kept but a goal's title", async () => {
  const repo = await world.repo();
  const first = await repo.issue({ title: `Leaks ghp_${"a1B2".repeat(9)}`, body: `Body ${MARKER}`, as: "stranger" });
  await repo.say(first, `/fixloop fix ${MARKER}`, "stranger");
  await repo.say(first, `/fixloop ${MARKER}`);
  await repo.say(first, `Before ${MARKER}\n\n/fixloop fix\nAfter ${MARKER}`);
  await repo.say(first, "/fixloop status");
  expect((await repo.fix()).prompt).toContain(`Body ${MARKER}`);
  const { pullRequest } = await repo.reach(first, "review_wait");
  await repo.api("POST", `/pulls/${pullRequest}/reviews`, { event: "APPROVE", body: `Review ${MARKER}` });

  const [second, third] = [await repo.issue({ body: MARKER }), await repo.issue()];
  await repo.say(await repo.issue({ title: `Of no goal ${MARKER}` }), "A remark");
  expect((await repo.status(first)).title).toMatch(/^Leaks \[\w+.*\]$/);
  await repo.say(second, `/fixloop fix after #${pullRequest}`);
  await repo.api("POST", `/issues/${third}/labels`, { labels: ["fixloop"] });
  await repo.reach(third, "queued");
  await repo.say(third, "/fixloop stop");
  await repo.merge(pullRequest);
  const sub = {
    "src/add.js": "exports.add = (a, b) => Number(a) + b;\n",
    "test/text.test.js": 'require("assert").equal(require("../src/add.js").add("2", 2), 4);\n',
  };
  await repo.fix(fixWith(sub, { tests: ["test/text.test.js"] }));
  await repo.reach(second, "review_wait");
  await world.settle();

  const [writes, stages] = [await world.writes(), await world.operator("GET", "/goals")];
  for (const [seed, freshGuids] of [
    [1, false],
    [2, true],
  ]) {
    await world.control("/deliveries/replay", { seed, freshGuids });
    await world.settle();
  }
  expect(await world.writes()).toEqual(writes);
  expect(await world.operator("GET", "/goals")).toEqual(stages);
  expect(await isKept(MARKER)).toBe(false);
  expect(await isKept(repo.name)).toBe(true);
});

describe("bad input", () => {
  const oversized = `"${MARKER}${"x".repeat(MAX_WEBHOOK_BYTES)}"`;
  test.each([
    ["a wrong signature", () => deliver("issues", `{"a":"${MARKER}"}`, { secret: "wrong" }), 401],
    [
      "no signature",
      () => fetch(`${world.env.FIXLOOP_URL}/api/github/webhooks`, { method: "POST", body: MARKER }),
      401,
    ],
    ["an empty body", () => deliver("issues", ""), 401],
    ["malformed JSON", () => deliver("issues", `{"${MARKER}`), 400],
    ["JSON that is no payload", () => deliver("issues", `["${MARKER}"]`), 400],
    ["a payload without its issue", () => deliver("issues", `{"body":"${MARKER}"}`), 400],
    ["a body over 25 MB", () => deliver("issues", oversized), 413],
    ["one that does not declare its size", () => deliver("issues", new Blob([oversized]).stream()), 413],
  ])("%s is refused, and neither kept nor logged", async (_, send, status) => {
    const response = await send();
    expect(response.status).toBe(status);
    expect(await response.text()).not.toContain(MARKER);
    expect([await world.dump(), ...world.logs].join()).not.toContain(MARKER);
  });

  test("a delivery that cannot be stored gets a 5xx, and is taken when it is sent again", async () => {
    const id = randomUUID();
    await sql`alter table inbox rename to away`.execute(world.db);
    const refused = await deliver("ping", "{}", { id });
    await sql`alter table away rename to inbox`.execute(world.db);
    expect([refused.status, (await deliver("ping", "{}", { id })).status]).toEqual([503, 202]);
    expect(await world.db.selectFrom("inbox").select("id").where("id", "=", id).execute()).toHaveLength(1);
  });
});

test("every published example of the events that we take is accepted and stored", async () => {
  const taken = [...readManifest().default_events, "installation", "installation_repositories"];
  const definitions: any[] = createRequire(import.meta.url)("@octokit/webhooks-examples");
  const deliveries = definitions
    .filter(({ name }) => taken.includes(name))
    .flatMap(({ name, examples }) => examples.map((payload: object) => ({ name, payload, id: randomUUID() })));
  const answers = await Promise.all(
    deliveries.map(
      async ({ name, payload, id }) =>
        `${name}: ${await (await deliver(name, JSON.stringify(payload), { id })).text()}`,
    ),
  );
  expect(answers.filter((answer) => !answer.endsWith("Stored.\n"))).toEqual([]);
  const stored = await world.db
    .selectFrom("inbox")
    .select("facts")
    .where(
      "id",
      "in",
      deliveries.map(({ id }) => id),
    )
    .execute();
  expect(stored).toHaveLength(deliveries.length);
  expect(deliveries.length).toBeGreaterThan(100);
  expect(JSON.stringify(stored)).not.toMatch(/@|https?:/);
});
