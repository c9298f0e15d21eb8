import { Person } from "../../src/simulator/person.ts";
import { FILES } from "../simulator/harness.ts";
import { LIFECYCLE } from "./lifecycle.ts";
import { R, type World } from "./stage.ts";

async function accounts({ ok, alice }: World) {
  await alice.createRepository("acme/shop", FILES);
  for (const path of ["/user", "/users/fixloop[bot]", "/users/acme", "/user/repos", R])
    await ok("alice", `GET ${path}`);
  await ok("alice", "PUT /orgs/acme/memberships/erin");
  await ok("erin", "PUT /orgs/acme/public_members/erin");
  await ok("erin", "DELETE /orgs/acme/public_members/erin");
  await ok("alice", "DELETE /orgs/acme/memberships/erin");
  for (const login of ["bob", "erin"]) await ok("alice", `PUT ${R}/collaborators/${login}`);
  await ok("alice", `DELETE ${R}/collaborators/erin`);
  for (const path of ["", "/bob", "/bob/permission", "/erin/permission"])
    await ok("alice", `GET ${R}/collaborators${path}`);
}

async function react({ ok }: World, path: string) {
  const { id } = await ok("bob", `POST ${path}/reactions`, { content: "eyes" });
  await ok("bob", `POST ${path}/reactions`, { content: "eyes" });
  await ok("bob", `GET ${path}/reactions`);
  await ok("bob", `DELETE ${path}/reactions/${id}`);
}

async function issues(world: World) {
  const { ok, jwt } = world;
  const installation = await ok(jwt(), `GET ${R}/installation`);
  const { token } = await ok(jwt(), `POST /app/installations/${installation.id}/access_tokens`);
  const I = `${R}/issues/1`;
  await ok("alice", `POST ${R}/labels`, { name: "bug", color: "ff0000" });
  await ok("alice", `POST ${R}/issues`, { title: "Bug", labels: ["bug"] });
  const blocker = await ok("carol", `POST ${R}/issues`, { title: "Blocker", body: "See #1" });
  await ok("alice", `POST ${I}/assignees`, { assignees: ["bob"] });
  await ok("alice", `PATCH ${I}`, {
    title: "A bug",
    body: "Text",
    assignees: [],
    state: "closed",
    state_reason: "not_planned",
  });
  await ok("alice", `PATCH ${I}`, { state: "open" });
  await ok("alice", `POST ${I}/labels`, ["fixloop"]);
  await ok("alice", `PUT ${I}/labels`, { labels: ["bug", "urgent"] });
  await ok("alice", `DELETE ${I}/labels/urgent`);
  await ok("bob", `POST ${I}/comments`, { body: "Hello" });
  const comment = `${R}/issues/comments/${(await ok(token, `POST ${I}/comments`, { body: "Status" })).id}`;
  await ok(token, `PATCH ${comment}`, { body: "New status" });
  await ok("alice", `POST ${I}/dependencies/blocked_by`, { issue_id: blocker.id });
  await react(world, I);
  await react(world, comment);
  for (const path of ["", "/labels", "/comments", "/events", "/timeline", "/dependencies/blocked_by"])
    await ok("bob", `GET ${I}${path}`);
  for (const path of ["labels", "labels/bug", "issues/comments", "issues/2/dependencies/blocking"])
    await ok("bob", `GET ${R}/${path}`);
  await ok("bob", `GET ${comment}`);
  await ok(token, `DELETE ${comment}`);
  await ok("alice", `DELETE ${I}/dependencies/blocked_by/${blocker.id}`);
}

async function code({ ok, alice }: World) {
  const put = { message: "Write", content: btoa("text") };
  const first = await ok("alice", `PUT ${R}/contents/docs/a.md`, put);
  const second = await ok("alice", `PUT ${R}/contents/docs/a.md`, {
    ...put,
    content: btoa("more"),
    sha: first.content.sha,
  });
  for (const path of ["contents/docs/a.md", "contents/docs", "contents"]) await ok("bob", `GET ${R}/${path}`);
  await ok("alice", `DELETE ${R}/contents/docs/a.md`, { message: "Remove", sha: second.content.sha });
  const blob = await ok("alice", `POST ${R}/git/blobs`, { content: "blob" });
  const sha = await alice.push("acme/shop", "topic/one", { "README.md": null, "READ.md": FILES["README.md"] });
  const rules = { required_status_checks: { strict: true, contexts: ["test"] }, required_pull_request_reviews: {} };
  await ok("alice", `PUT ${R}/branches/main/protection`, rules);
  const paths = [
    ...[`git/blobs/${blob.sha}`, "git/trees/main?recursive=1", `git/commits/${sha}`, "git/ref/heads/topic/one"],
    ...["branches", "branches/main", "branches/topic/one", "branches/main/protection", "rules/branches/main"],
    ...["commits/topic/one", "compare/main...topic/one"],
  ];
  for (const path of paths) await ok("alice", `GET ${R}/${path}`);
  await ok("alice", `DELETE ${R}/branches/main/protection`);
  await ok("alice", `DELETE ${R}/git/refs/heads/topic/one`);
}

async function reviews(world: World, P: string, sha: string) {
  const { ok, graphql } = world;
  const inline = { path: "src/cents.js", line: 1, body: "Why?" };
  await ok("alice", `POST ${P}/requested_reviewers`, { reviewers: ["bob"] });
  await ok("alice", `GET ${P}/requested_reviewers`);
  await ok("alice", `DELETE ${P}/requested_reviewers`, { reviewers: ["bob"] });
  const review = `${P}/reviews/${(await ok("bob", `POST ${P}/reviews`, { comments: [inline] })).id}`;
  await ok("bob", `POST ${review}/events`, { event: "REQUEST_CHANGES", body: "No" });
  await ok("alice", `PUT ${review}/dismissals`, { message: "Done" });
  const { id } = await ok("bob", `POST ${P}/comments`, { ...inline, start_line: 1, line: 2, commit_id: sha });
  await ok("alice", `POST ${P}/comments/${id}/replies`, { body: "Because" });
  const comment = `${R}/pulls/comments/${id}`;
  await ok("bob", `PATCH ${comment}`, { body: "Why so?" });
  await react(world, comment);
  for (const path of [`${P}/reviews`, review, `${review}/comments`, `${P}/comments`, `${R}/pulls/comments`, comment]) {
    await ok("bob", `GET ${path}`);
  }
  const { data } = await graphql(
    "bob",
    `{ repository(owner: "acme", name: "shop") { pullRequest(number: 3) { id reviewThreads(first: 1) { nodes { id } } } } }`,
  );
  const pull = data.repository.pullRequest;
  for (const name of ["resolveReviewThread", "unresolveReviewThread"]) {
    await graphql(
      "bob",
      `mutation { ${name}(input: { threadId: "${pull.reviewThreads.nodes[0].id}" }) { clientMutationId } }`,
    );
  }
  for (const name of ["convertPullRequestToDraft", "markPullRequestReadyForReview"]) {
    await graphql("bob", `mutation { ${name}(input: { pullRequestId: "${pull.id}" }) { clientMutationId } }`);
  }
  await ok("bob", `DELETE ${comment}`);
}

async function checks({ ok, jwt }: World, sha: string) {
  const installation = await ok(jwt(), `GET ${R}/installation`);
  const { token } = await ok(jwt(), `POST /app/installations/${installation.id}/access_tokens`);
  const run = await ok(token, `POST ${R}/check-runs`, { name: "test", head_sha: sha });
  const annotations = [{ path: "a.js", start_line: 1, end_line: 1, annotation_level: "failure", message: "No" }];
  await ok(token, `PATCH ${R}/check-runs/${run.id}`, {
    conclusion: "failure",
    output: { title: "T", summary: "S", annotations },
  });
  await ok(token, `POST ${R}/check-runs/${run.id}/rerequest`);
  await ok("bob", `POST ${R}/check-runs`, { name: "lint", head_sha: sha, conclusion: "success" });
  await ok("ci[bot]", `POST ${R}/statuses/${sha}`, { state: "success" });
  const paths = [
    `check-runs/${run.id}`,
    `check-runs/${run.id}/annotations`,
    `check-suites/${run.check_suite.id}/check-runs`,
  ];
  for (const list of ["check-runs", "check-suites", "statuses", "status", "pulls"])
    paths.push(`commits/${sha}/${list}`);
  for (const path of paths) await ok("bob", `GET ${R}/${path}`);
}

async function pulls(world: World) {
  const { ok, alice, simulator } = world;
  const P = `${R}/pulls/3`;
  const sha = await alice.push("acme/shop", "fix", { "src/cents.js": "1\n2\n" });
  await ok("alice", `POST ${R}/pulls`, { title: "Fix", body: "Fixes #1", head: "fix", base: "main" });
  await ok("alice", `PATCH ${P}`, { title: "The fix", state: "closed" });
  await ok("alice", `PATCH ${P}`, { state: "open" });
  await ok("alice", `PATCH ${R}/issues/3`, { labels: ["bug"], assignees: ["bob"] });
  await ok("alice", `PATCH ${R}/issues/3`, { labels: [], assignees: [] });
  await ok("bob", `POST ${R}/issues/3/comments`, { body: "Nice" });
  await reviews(world, P, sha);
  await checks(world, sha);
  await alice.push("acme/shop", "main", { other: "other" });
  await ok("alice", `PUT ${P}/update-branch`);
  for (const path of ["", "/files", "/commits"]) await ok("bob", `GET ${P}${path}`);
  await ok("alice", `PUT ${P}/merge`);
  await ok("alice", `GET ${P}/merge`);

  await ok("carol", `POST ${R}/forks`);
  await new Person(simulator.url, "carol").push("carol/shop", "idea", { idea: "idea" });
  await ok("carol", `POST ${R}/pulls`, { title: "Idea", head: "carol:idea", base: "main" });
  await ok("carol", `PATCH ${R}/pulls/4`, { base: "fix" });
  for (const path of ["pulls?state=all", "issues?state=all", "issues/3/events"]) await ok("bob", `GET ${R}/${path}`);
}

async function administration({ ok, jwt, simulator, appToken, signIn }: World) {
  await simulator.idle();
  const [{ id: delivery }] = await ok(jwt(), "GET /app/hook/deliveries");
  await ok(jwt(), `POST /app/hook/deliveries/${delivery}/attempts`);
  const [{ id }] = await ok(jwt(), "GET /app/installations");
  for (const path of ["", "/hook/config", `/hook/deliveries/${delivery}`, `/installations/${id}`])
    await ok(jwt(), `GET /app${path}`);
  const token = await appToken({ repositories: ["shop"], permissions: { contents: "read" } });
  await ok(token, "GET /installation/repositories");
  await ok(token, "DELETE /installation/token");
  const { clientId, clientSecret } = simulator.app;
  const { access_token } = await signIn("alice");
  const asClient = { Authorization: `Basic ${btoa(`${clientId}:${clientSecret}`)}` };
  await ok(null, `DELETE /applications/${clientId}/token`, { access_token }, asClient);
  await ok("alice", "GET /user/installations");
  await ok("alice", `GET /user/installations/${id}/repositories`);
  const repository = await ok("alice", "GET /repos/alice/shop");
  for (const method of ["DELETE", "PUT"])
    await ok("alice", `${method} /user/installations/${id}/repositories/${repository.id}`);
  for (const method of ["PUT", "DELETE"]) await ok(jwt(), `${method} /app/installations/${id}/suspended`);
  await ok(jwt(), `DELETE /app/installations/${id}`);

  await ok("alice", `PATCH ${R}`, { default_branch: "fix", description: "A shop", private: true, archived: true });
  await ok("alice", `PATCH ${R}`, { name: "store", private: false, archived: false });
  await ok("alice", "DELETE /repos/acme/store");

  await simulator.idle();
  const manifest = JSON.stringify({ url: simulator.url, redirect_url: simulator.url });
  const { headers } = await fetch(`${simulator.url}/settings/apps/new`, {
    method: "POST",
    body: new URLSearchParams({ manifest }),
    redirect: "manual",
  });
  await ok(null, `POST /app-manifests/${new URL(`${headers.get("Location")}`).searchParams.get("code")}/conversions`);
}

/** Uses every route, and causes every event. */
export async function tour(world: World) {
  for (const leg of [accounts, issues, code, pulls, ...LIFECYCLE, administration]) await leg(world);
}
