import { generateKeyPairSync } from "node:crypto";
import nock from "nock";
import { afterEach, beforeEach, expect, test } from "vitest";
import { accessOf } from "../../src/github/access.ts";
import { GitHub } from "../../src/github/client.ts";
import { createComment, findOwnComment } from "../../src/github/comments.ts";
import { classify } from "../../src/github/errors.ts";
import { readGlances } from "../../src/github/snapshot.ts";
import { createLog } from "../../src/platform/log.ts";
import { NO_LIMITS } from "./no-limits.ts";

const ORIGIN = "http://127.0.0.1:9";
const REPOSITORY = { id: 5, node_id: "R_5", installation_id: 9, full_name: "acme/app" };
const COMMENTS = "/api/v3/repos/acme/app/issues/1/comments";
const NOW = new Date(1_000_000_000_000);
const privateKey = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs1", format: "pem" })
  .toString();

let github: GitHub;
let api: nock.Scope;
const mint = (token: string) => api.post("/api/v3/app/installations/9/access_tokens").reply(201, { token });
const failure = (call: Promise<unknown>) =>
  call.then(
    () => "succeeded",
    (error) => classify(error, NOW),
  );

beforeEach(() => {
  nock.disableNetConnect();
  api = nock(ORIGIN, { reqheaders: { "x-github-api-version": "2022-11-28" } });
  github = new GitHub({
    appId: 1,
    privateKey,
    webhookSecret: "s",
    apiUrl: `${ORIGIN}/api/v3`,
    webUrl: ORIGIN,
    log: createLog("silent"),
    budget: NO_LIMITS,
  });
  mint("first");
});

afterEach(() => {
  const unused = nock.pendingMocks();
  nock.cleanAll();
  expect(unused).toEqual([]);
});

const passing = (waitMs: number) => ({ lasting: false, waitMs });
const exhausted = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1000000090" };

test.each([
  [502, {}, "Bad Gateway", passing(0)],
  [429, { "retry-after": "7" }, "Slow down", passing(7000)],
  [403, exhausted, "API rate limit exceeded", passing(90_000)],
  [403, { "x-ratelimit-remaining": "40" }, "You have exceeded a secondary rate limit", passing(60_000)],
  [
    403,
    { "x-ratelimit-remaining": "40" },
    "Issue is locked",
    { lasting: true, message: "GitHub answered 403: Issue is locked" },
  ],
  [422, {}, "Body is too long", { lasting: true, message: "GitHub answered 422: Body is too long" }],
])("a write that meets %i %j is sent once, and its error is sorted", async (status, headers, message, expected) => {
  api.post(COMMENTS).reply(status, { message }, headers);
  expect(await failure(createComment(github, REPOSITORY, 1, "Hello"))).toEqual(expected);
});

test("a reply that was cut short is a failure, not a receipt", async () => {
  api.post(COMMENTS).reply(201, '{"id": 1', { "content-type": "application/json" });
  expect(await failure(createComment(github, REPOSITORY, 1, "Hello"))).toEqual(passing(0));
});

test("a dead token is replaced once, and the new one is kept", async () => {
  api.post(COMMENTS).matchHeader("authorization", "token first").reply(401, { message: "Bad credentials" });
  mint("second");
  api.post(COMMENTS).matchHeader("authorization", "token second").twice().reply(201, { id: 3 });
  expect([await createComment(github, REPOSITORY, 1, "a"), await createComment(github, REPOSITORY, 1, "b")]).toEqual([
    3, 3,
  ]);
});

const NODE = {
  nameWithOwner: "acme/app",
  isPrivate: false,
  isArchived: false,
  defaultBranchRef: null,
  yml: null,
  yaml: null,
  owner: { repository: null },
  n1: null,
};

test.each([
  [
    "a rate limit under status 200",
    { errors: [{ type: "RATE_LIMITED", message: "Limit" }] },
    exhausted,
    passing(90_000),
  ],
  [
    "partial data",
    { data: { node: NODE }, errors: [{ type: "NOT_FOUND", message: "None" }, { message: "Timeout" }] },
    {},
    passing(0),
  ],
  [
    "only things that do not exist",
    { data: { node: NODE }, errors: [{ type: "NOT_FOUND", message: "None" }] },
    {},
    "succeeded",
  ],
])("a query that meets %s", async (_, reply, headers, expected) => {
  api.post("/api/graphql").reply(200, reply, headers);
  expect(await failure(readGlances(github, REPOSITORY, [1]))).toEqual(expected);
});

test.each([
  [200, "admin", "write"],
  [200, "write", "write"],
  [200, "read", "read"],
  [200, "none", "none"],
  [404, undefined, "none"],
])("permission %i %s means %s", async (status, permission, expected) => {
  api.get("/api/v3/repos/acme/app/collaborators/ann/permission").reply(status, { permission });
  expect(await accessOf(github, REPOSITORY, "ann")).toBe(expected);
});

test("our own comment is found beyond the first page", async () => {
  mint("second");
  api.get("/api/v3/app").reply(200, { slug: "fixloop" });
  api.get("/api/v3/users/fixloop%5Bbot%5D").reply(200, { id: 8 });
  const comment = (id: number, login: string) => ({ id, body: "marker", user: { login } });
  const page = (number: string) => api.get(COMMENTS).query(({ page }) => page === number);
  page("1").reply(200, Array(100).fill(comment(1, "stranger")));
  page("2").reply(200, [comment(2, "fixloop[bot]")]);
  expect(await findOwnComment(github, REPOSITORY, { number: 1, marker: "marker", since: NOW })).toBe(2);
});
