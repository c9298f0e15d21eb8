import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { MAX_EVENT_BYTES } from "../../src/api/chat.ts";
import { MAX_BODY_BYTES, MAX_BODY_VALUES } from "../../src/api/http.ts";
import { CALLS_IN_A_BURST, MAX_FIRST_LOOKUPS, MAX_OPEN_CALLS } from "../../src/api/quotas.ts";
import { MAX_CONNECTIONS, MAX_HEADER_BYTES, MAX_PIPELINED } from "../../src/platform/connections.ts";
import { MAX_ARRIVING_BYTES } from "../../src/platform/request-body.ts";
import { MAX_COMMANDS, MAX_GUIDANCE } from "../../src/policy/commands/table.ts";
import { MAX_CONFIG_BYTES } from "../../src/policy/config-file.ts";
import { MAX_PATCH_BYTES } from "../../src/protocol/result.ts";
import { LONGEST_WAIT_SECONDS } from "../../src/protocol/turn.ts";
import { MOST_STREAMS_PER_READER } from "../../src/web/dashboard/change-stream.ts";
import { LARGEST_FORM_BYTES } from "../../src/web/dashboard/visit.ts";
import { MAX_WEBHOOK_BYTES } from "../../src/webhooks/receiver.ts";
import { type ChatStandIns, startChatStandIns } from "../support/chat.ts";
import { fixloop, ROOT } from "../support/cli.ts";
import { CONFIG, RESULT, type Repo } from "../support/repo.ts";
import { freshScaled } from "../support/storage.ts";
import { Visitor } from "../support/visitor.ts";
import { PATIENCE, World } from "../support/world.ts";
import { hangUp, head, hearing, type RawConnection, rawConnection, rawConnections } from "./raw-http.ts";

const HEAP_MB = 192;
const PEAK_RSS_MB = 600;

const world = new World();
let chat: ChatStandIns;
let server: ReturnType<typeof fixloop>;
let url: string;
let repo: Repo;
let slowSender: RawConnection;
const commanded: number[] = [];

const peakMb = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) / 1024;
const UNSIGNED = {
  "x-github-event": "push",
  "x-github-delivery": "1",
  "x-hub-signature-256": `sha256=${"0".repeat(64)}`,
};
const call = (token: string, path: string, body = "{}") =>
  head(`POST /api/v1${path}`, { authorization: `Bearer ${token}`, "content-length": body.length }) + body;

/** A maintainer's command is stored, at its first delivery, and the operator sees it. */
async function stillServes() {
  const issue = await repo.start();
  commanded.push(issue);
  expect(await repo.status(issue)).toMatchObject({ stage: "queued" });
}

beforeAll(async () => {
  await world.start({ FIXLOOP_SWEEP_SECONDS: "3600" }, freshScaled);
  // The world's own process keeps only its view of the database.
  await world.service.close();
  await world.startApp({ server: false, workers: false });
  chat = await startChatStandIns();
  const chatFile = join(world.directory, "chat.yml");
  await writeFile(chatFile, chat.configYaml());
  const { databaseUrl, redisUrl } = world.storage.settings as any;
  const storage = { DATABASE_URL: databaseUrl, REDIS_URL: redisUrl, FIXLOOP_CHAT_FILE: chatFile };
  server = fixloop(["serve"], {
    ...world.env,
    ...chat.env,
    ...storage,
    NODE_OPTIONS: `--max-old-space-size=${HEAP_MB} --require "${ROOT}test/acceptance/stop-clock.cjs"`,
  });
  url = world.env.FIXLOOP_URL as string;
  await vi.waitFor(() => fetch(`${url}/healthz`), PATIENCE);
  repo = await world.repo();
});
afterEach(async () => {
  await stillServes();
  expect(peakMb()).toBeLessThan(PEAK_RSS_MB);
});
afterAll(async () => {
  server?.kill();
  const ended = await server;
  await chat?.close();
  await world.stop();
  expect(ended.exitCode, ended.stderr).toBe(0);
});

test("idle connections make room for new ones, and a long poll keeps its own", async () => {
  const other = await world.repo();
  const waiting = other.claim({ waitSeconds: LONGEST_WAIT_SECONDS });
  await stillServes();
  const idle = await rawConnections(url, MAX_CONNECTIONS + 100);
  await expect.poll(() => idle.slice(0, 100).every(({ closed }) => closed)).toBe(true);
  expect(idle.at(-1)?.closed).toBe(false);
  const issue = await other.start();
  expect(await waiting).toMatchObject({ issue: { number: issue } });
  hangUp(idle);
});

test("headers and pipelined requests", async () => {
  slowSender = await rawConnection(url, "GET /healthz HTTP/1.1\r\n");
  expect((await fetch(`${url}/healthz`, { headers: { large: "a".repeat(MAX_HEADER_BYTES) } })).status).toBe(431);
  const within = await rawConnection(url, head("GET /readyz").repeat(MAX_PIPELINED));
  await expect.poll(() => within.heard.match(/200 OK/g)?.length).toBe(MAX_PIPELINED);
  const past = await rawConnection(url, head("GET /readyz").repeat(MAX_PIPELINED + 1));
  await expect.poll(() => past.closed).toBe(true);
  expect(past.heard).toBe("");
  hangUp([within]);
});

test("bodies, whether they declare their length or not", async () => {
  const headers = { ...UNSIGNED, authorization: `Bearer ${repo.token}`, origin: "http://localhost" };
  for (const [path, limit] of [
    [world.env.WEBHOOK_PATH, MAX_WEBHOOK_BYTES],
    ["/api/v1/turns/claim", MAX_BODY_BYTES],
    ["/api/chat/slack", MAX_EVENT_BYTES],
    ["/auth/operator", LARGEST_FORM_BYTES],
  ] as const) {
    const declared = head(`POST ${path}`, { ...headers, "content-length": limit + 1 });
    const chunked = `${head(`POST ${path}`, { ...headers, "transfer-encoding": "chunked" })}${(limit + 1).toString(16)}\r\n`;
    const both = [await rawConnection(url, declared), await rawConnection(url, chunked, Buffer.alloc(limit + 1))];
    await expect.poll(() => hearing(hearing(both, "HTTP/1.1 413"), "is larger than").length).toBe(2);
    hangUp(both);
  }
});

test("many large bodies with wrong signatures crowd out each other, and no command", async () => {
  const opening = (headers: object) => head(`POST ${world.env.WEBHOOK_PATH}`, { ...UNSIGNED, ...headers });
  const body = Buffer.alloc(MAX_WEBHOOK_BYTES - 1);
  const stalled = await rawConnections(url, 40, opening({ "content-length": MAX_WEBHOOK_BYTES }), body);
  const fitting = Math.floor(MAX_ARRIVING_BYTES / MAX_WEBHOOK_BYTES);
  await expect.poll(() => stalled.filter(({ socket }) => !socket.destroyed).length).toBeLessThanOrEqual(fitting);
  await stillServes();
  hangUp(stalled);

  const crumbs = `${"1\r\na\r\n".repeat(2_000_000)}0\r\n\r\n`;
  const piecemeal = await rawConnection(url, opening({ "transfer-encoding": "chunked" }), crumbs);
  await expect.poll(() => piecemeal.heard).toContain("The signature does not match");
  hangUp([piecemeal]);
});

test("a patch, what it unpacks to, and a result", async () => {
  const other = await world.repo();
  await other.start();
  const turn = await other.claim();
  const submit = (body: object) => other.call(turn, "result", { result: RESULT, ...body });
  const refusal = (status: number, text: string) => ({
    status,
    body: { error: { message: expect.stringContaining(text) } },
  });

  expect(await submit({ patch: "+".repeat(MAX_PATCH_BYTES + 1) })).toMatchObject(refusal(413, `${MAX_PATCH_BYTES}`));
  expect(await submit({ localPaths: Array(3_000_000).fill({}) })).toMatchObject(
    refusal(413, `${MAX_BODY_VALUES} JSON`),
  );
  expect(await submit({ result: { ...RESULT, summary: "a".repeat(1e6) } })).toMatchObject(refusal(422, "summary"));
  const bomb = "diff --git a/a b/a\nnew file mode 100644\nGIT binary patch\nliteral 4000000000\nA00000\n\n";
  expect((await submit({ patch: bomb })).body).toMatchObject({ reasons: [expect.stringContaining("unpack to more")] });
});

test("a config's size, nesting and aliases", async () => {
  const laughs = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);
  for (const [text, reply] of [
    [`#${"a".repeat(MAX_CONFIG_BYTES)}`, "large"],
    ["[".repeat(MAX_CONFIG_BYTES), "the nesting is too deep"],
    [["a0: &a0 x", ...laughs].join("\n"), "too many aliases"],
  ]) {
    const other = await world.repo({ [CONFIG]: text });
    expect((await other.botComments(await other.start())).join("\n")).toContain(reply);
  }
});

test("a comment's commands, guidance and markup", async () => {
  const issue = await repo.issue();
  for (const [text, reply] of [
    [
      Array.from({ length: MAX_COMMANDS + 1 }, (_, n) => `/fixloop fix part ${n}`).join("\n"),
      `at most ${MAX_COMMANDS}`,
    ],
    [`/fixloop fix ${"a".repeat(MAX_GUIDANCE + 1)}`, `at most ${MAX_GUIDANCE}`],
    [`/fixloop fix\n${"[".repeat(60_000)}`, "too much markup"],
  ] as const) {
    await repo.say(issue, text);
    expect(await repo.lastReply(issue)).toContain(reply);
  }
  expect(await repo.hasGoal(issue)).toBe(false);
});

test("a token's long polls and rate, which leave its lease and other tokens alone", async () => {
  const other = await world.repo();
  await other.start();
  const turn = await other.claim();
  const toggleClock = () => process.kill(server.pid as number, "SIGUSR2");
  toggleClock();
  const poll = call(other.token, "/turns/claim", JSON.stringify({ waitSeconds: LONGEST_WAIT_SECONDS }));
  const polls = await rawConnections(url, MAX_OPEN_CALLS + 10, poll);
  await expect.poll(() => hearing(polls, `${MAX_OPEN_CALLS} calls to this route`).length).toBe(10);
  expect(hearing(hearing(polls, "HTTP/1.1 429"), "retry-after: 1")).toHaveLength(10);
  expect((await other.call(turn, "heartbeat")).status).toBe(200);

  let tooFast = false;
  for (let sent = 0; sent < CALLS_IN_A_BURST; sent += 20 * MAX_PIPELINED) {
    const flood = await rawConnections(url, 20, poll.repeat(MAX_PIPELINED));
    await expect
      .poll(() => flood.every(({ heard }) => heard.match(/over_quota/g)?.length === MAX_PIPELINED))
      .toBe(true);
    tooFast = hearing(flood, "calls a second").length > 0;
    hangUp(flood);
  }
  expect(tooFast).toBe(true);
  expect(
    (await world.agentApi(repo.token, "/goals/status", { repository: repo.name, issue: commanded[0] })).status,
  ).toBe(200);

  toggleClock();
  hangUp(polls);
  await expect
    .poll(async () => (await world.agentApi(other.token, "/turns/claim", { waitSeconds: 0 })).status)
    .toBe(204);
});

test("the bodies that a token's open calls hold", async () => {
  const other = await world.repo();
  const body = JSON.stringify({ waitSeconds: LONGEST_WAIT_SECONDS, padding: "a".repeat(MAX_BODY_BYTES - 100) });
  const polls: RawConnection[] = [];
  for (let count = 0; count < 10; count++) {
    const poll = await rawConnection(url, call(other.token, "/turns/claim", body));
    await expect.poll(() => poll.socket.writableLength).toBe(0);
    polls.push(poll);
  }
  await expect.poll(() => hearing(polls, "would hold more than").length).toBe(7);
  hangUp(polls);
});

test("wrong tokens lock out neither an agent nor the operator", async () => {
  const strangers = await world.db.transaction().execute(async (tx) => {
    await sql`lock table tokens`.execute(tx);
    const waiting = await rawConnections(url, MAX_FIRST_LOOKUPS + 10, call("wrong", "/turns/claim"));
    await expect.poll(() => hearing(waiting, "unknown tokens").length).toBe(10);
    waiting.push(await rawConnection(url, call(repo.token, "/turns/claim", '{"waitSeconds":0,"kinds":["verify"]}')));
    return waiting;
  });
  await expect.poll(() => hearing(strangers, "HTTP/1.1 401").length).toBe(MAX_FIRST_LOOKUPS);
  await expect.poll(() => strangers.at(-1)?.heard).toContain("HTTP/1.1 204");
  hangUp(strangers);

  for (let guess = 0; guess < 200; guess++)
    expect((await new Visitor(url).post("/auth/operator", { token: `guess-${guess}` })).status).toBe(401);
  expect((await (await Visitor.operator(world.env)).get("/dashboard")).status).toBe(200);
});

test("a reader's live pages", async () => {
  const operator = await Visitor.operator(world.env);
  const streams = await Promise.all(Array.from({ length: MOST_STREAMS_PER_READER }, () => operator.listen()));
  expect(await operator.get("/dashboard/changes")).toMatchObject({
    status: 429,
    text: expect.stringContaining("live pages"),
  });
  for (const stream of streams) stream.close();
});

test("a slow sender is cut off, and no command was lost", async () => {
  await expect.poll(() => slowSender.heard).toContain("HTTP/1.1 408");
  for (const issue of commanded) expect(await repo.statusComment(issue)).toContain("Queued");
  console.info(`The server took at most ${Math.round(peakMb())} MiB`);
});
