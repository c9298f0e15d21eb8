import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { fixloop } from "../support/cli.ts";
import { CONFIG, FIX, fixWith, RESULT, VALIDATION } from "../support/repo.ts";
import { Visitor } from "../support/visitor.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ FIXLOOP_ACCESS_SECONDS: "0" });
const url = () => world.env.FIXLOOP_URL as string;
const as = (login: string) => Visitor.signedIn(url(), login);
const ASKING = { [CONFIG]: `${VALIDATION}authority:\n  pull_request: ask\n` };
const QUESTION = { result: { ...RESULT, reproduction: "blocked", question: "Which locale?" } };

describe("signing in", () => {
  test("no page is shown without it, and it leads back to the page that was asked for", async () => {
    const visitor = new Visitor(url());
    for (const path of ["/", "/dashboard/board.csv", "/dashboard/changes", "/dashboard/goals/a/b/1", "/dashboard/x"])
      expect(await visitor.get(path)).toMatchObject({
        status: 401,
        text: expect.stringContaining("Sign in with GitHub"),
      });
    const board = await visitor.get("/auth/github?login=newcomer&back=/dashboard/board");
    expect(board).toMatchObject({ status: 200, url: `${url()}/dashboard/board` });
    expect(board.text).toContain("No goals yet");
    expect(board.headers.get("content-security-policy")).toMatch(/^default-src 'none'; style-src 'sha256-/);
    expect(board.headers.get("content-security-policy")).not.toMatch(/unsafe|\*|http/);
  });

  test.each([
    "//example.invalid",
    "http://example.invalid/dashboard",
    "/dashboard/../api",
    "/dashboard\\@x",
    "/dashboard/\r\nx",
  ])("it never leads to %j", async (back) => {
    const arrived = await new Visitor(url()).get(`/auth/github?${new URLSearchParams({ login: "ann", back })}`);
    expect(arrived.url).toBe(`${url()}/dashboard`);
  });

  test("a callback that began in another browser, a changed cookie and a wrong token sign nobody in", async () => {
    const redirect = async (from: string) =>
      (await fetch(from, { redirect: "manual" })).headers.get("location") as string;
    const callback = await redirect(await redirect(`${url()}/auth/github?login=mallory`));
    const victim = new Visitor(url());
    expect((await victim.get(callback)).text).toContain("did not begin in this browser");
    expect((await victim.post("/auth/operator", { token: "wrong" })).status).toBe(401);
    expect(victim.cookies.size).toBe(0);

    const ann = await as("ann");
    const sealed = ann.cookies.get("fixloop_session") as string;
    expect(Buffer.from(sealed, "base64url").toString()).not.toMatch(/ghu_|"ann"/);
    ann.cookies.set("fixloop_session", `${sealed.slice(0, 30)}${sealed[30] === "A" ? "B" : "A"}${sealed.slice(31)}`);
    expect((await ann.get("/")).status).toBe(401);
    expect([await world.dump(), ...world.logs].join()).not.toContain("ghu_");
  });

  test("signing out ends a copy of the cookie too, and an outage of GitHub shows nothing", async () => {
    const [ann, thief] = [await as("ann"), new Visitor(url())];
    thief.cookies.set("fixloop_session", ann.cookies.get("fixloop_session") as string);
    await world.control("/faults/requests", { path: "/user/installations", status: 502, count: 1 });
    expect((await thief.get("/")).status).toBe(503);
    await world.control("/faults", {}, "DELETE");
    expect((await thief.get("/")).status).toBe(200);
    await world.control("/faults/requests", { path: "/user/installations", status: 403, count: 1 });
    expect((await thief.get("/")).status).toBe(200);
    await ann.post("/auth/out");
    expect([(await ann.get("/")).status, (await thief.get("/")).status]).toEqual([401, 401]);
  });
});

describe("gates", () => {
  test("a writer approves the diff that is in view; a reader and another site cannot", async () => {
    const repo = await world.repo(ASKING, { owner: "gated" });
    await repo.api("PUT", "/collaborators/reader", { permission: "pull" });
    const issue = await repo.start();
    await repo.fix(fixWith({}, { risks: "Callers may rely on the sign." }));
    const path = `/dashboard?repository=${repo.name}`;
    const [writer, reader] = [await as("maintainer"), await as("reader")];
    const { text } = await reader.get(path);
    expect(text).toContain('<span class="added">+exports.add = (a, b) =&gt; a + b;');
    expect(text).toContain("Callers may rely on the sign.");
    expect(text).not.toContain('name="command"');

    const command = "approve pull_request";
    const send = await writer.form(path);
    const asReader = await reader.post(`/dashboard/goals/${repo.name}/${issue}`, {
      command,
      seen: new Date().toISOString(),
    });
    expect(asReader.status).toBe(403);
    for (const headers of [{ origin: "http://127.0.0.1:1" }, { "sec-fetch-site": "cross-site" }, {}])
      expect((await send(command, {}, headers as Record<string, string>)).status).toBe(403);
    expect(await repo.gates(issue)).toEqual(["pull_request"]);

    expect((await send(command)).status).toBe(200);
    await repo.reach(issue, "review_wait");
    expect((await send(command)).status).toBe(409);
    expect(await repo.lastReply(issue)).toBeUndefined();

    const packet = (await fixloop(["handoff", `${repo.name}#${issue}`], world.env)).stdout;
    for (const part of [
      "## Proof: proven",
      "- `src/add.js`\n- `test/add.test.js`",
      "The agent sees a risk: Callers may rely on the sign.",
      "`maintainer` approved the `pull_request` gate",
      "git fetch origin pull/2/head",
    ])
      expect(packet).toContain(part);
    expect((await fixloop(["status"], world.env)).stdout).toMatch(
      new RegExp(`${repo.name}#1 +review_wait +#2 +1 .* add subtracts`),
    );

    await repo.merge(2);
    await repo.reach(issue, "merged");
    expect(await world.dump()).not.toContain("Callers may rely");
  });

  test("a drafted issue is shown whole beside its own question, also once a newer goal has the issue", async () => {
    const repo = await world.repo(ASKING);
    const issue = await repo.start();
    const reproduction = "diff --git a/x b/x\nindex Unseen\u200Bwords";
    await repo.fix(fixWith({}, { defects: [{ title: "sub adds", reproduction }], why: "A wrong sign." }));
    const [maintainer, path] = [await as("maintainer"), `/dashboard?repository=${repo.name}`];
    expect((await maintainer.get(path)).text).toMatch(
      /Why: A wrong sign.*another defect\?.*index Unseen&lt;U\+200B&gt;words/s,
    );
    await repo.say(issue, "/fixloop approve pull_request");
    await repo.api("PATCH", "/pulls/2", { state: "closed" });
    await repo.reach(issue, "closed");
    await repo.say(issue, "/fixloop fix");
    expect((await (await maintainer.form(path))("approve create_issue")).status).toBe(200);
    await world.settle();
    expect((await repo.api("GET", "/issues/3")).title).toBe("sub adds");
    expect((await maintainer.get(path)).text).toContain("Nothing to decide");
  });

  test("an answer reaches the next turn, and an old page cannot answer a newer question", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn(QUESTION);
    const send = await (await as("maintainer")).form(`/dashboard/goals/${repo.name}/${issue}`);
    expect((await send("answer", { text: " " })).status).toBe(400);
    expect((await send("answer", { text: "Turkish.\r\n/fixloop stop" })).status).toBe(200);
    const turn = await repo.agentTurn({ result: { ...QUESTION.result, question: "Which version?" } });
    expect(JSON.stringify(turn.evidence)).toContain("Turkish. /fixloop stop");
    for (const command of ["answer", "approve question", "reject question", "retry"])
      expect((await send(command, { text: "Any" })).text).toContain("before the current question was asked");
    expect(await repo.gates(issue)).toEqual(["question"]);
    expect((await send("stop")).status).toBe(200);
    expect(await repo.status(issue)).toMatchObject({ stage: "stopped", reproduction: "blocked" });
  });
});

test("somebody without access finds no trace of a private repository", async () => {
  const [open, secret] = [
    await world.repo({}, { owner: "firm", isPrivate: true }),
    await world.repo(ASKING, { owner: "firm", isPrivate: true }),
  ];
  await secret.api("PATCH", "", { name: "classified" });
  secret.name = "firm/classified";
  await open.api("PUT", "/collaborators/guest", { permission: "push" });
  const guest = await as("guest");
  const blocker = await secret.issue({ title: "Classified fault" });
  const waiter = await open.issue();
  await open.say(waiter, `/fixloop fix after ${secret.name}#${blocker}`);
  const untimed = (pages: Map<string, string>) =>
    [...pages].map(([path, text]) => [path, text.replace(/>[\w ]+<\/time>/g, "")]);
  const before = await guest.crawl("/dashboard");

  const [guests, owners] = [await guest.listen(), await (await as("maintainer")).listen()];
  await expect.poll(() => guests.text).toContain("changed");
  guests.text = "";
  await secret.say(blocker, "/fixloop fix");
  await secret.fix(
    fixWith({}, { summary: "Classified summary", gaps: [{ name: "classified-tool", detail: "Classified." }] }),
  );
  await secret.start({ title: "Classified too" });
  await secret.claim();
  owners.text = "";
  await secret.say(blocker, "/fixloop pause");
  await expect.poll(() => owners.text).toContain("changed");
  await sleep(100);
  expect(guests.text).not.toContain("changed");

  const seen = await guest.crawl("/dashboard");
  expect([...seen.keys()]).toEqual(
    expect.arrayContaining(
      ["board.csv", "graph.mmd", `goals/${open.name}/${waiter}/handoff.md`, "capacity"].map(
        (path) => `/dashboard/${path}`,
      ),
    ),
  );
  expect([...seen].filter(([, text]) => /classified/i.test(text)).map(([path]) => path)).toEqual([]);
  // Not even in a count.
  expect(untimed(seen)).toEqual(untimed(before));
  const all = await (await Visitor.operator(world.env)).crawl("/dashboard");
  for (const path of ["", "/board", "/board.csv", "/graph", "/graph.mmd", "/capacity", `/goals/${open.name}/${waiter}`])
    expect(all.get(`/dashboard${path}`), path).toMatch(/classified/i);

  for (const path of [
    "/goals/NAME/1",
    "/goals/NAME/1/handoff.md",
    "/goals/NAME/1/drafts/0",
    "/board?repository=NAME",
    "/metrics/daily.csv?repository=NAME",
    "/changes?repository=NAME",
  ]) {
    const [hidden, missing] = await Promise.all(
      [secret.name, "firm/nothing"].map((name) => guest.get(`/dashboard${path.replace("NAME", name)}`)),
    );
    expect([hidden?.status, hidden?.text]).toEqual([404, missing?.text]);
  }

  await open.api("DELETE", "/collaborators/guest");
  await open.say(waiter, "/fixloop pause");
  await sleep(1000);
  expect(guests.text).not.toContain("changed");
  expect((await guest.get(`/dashboard/goals/${open.name}/${waiter}`)).status).toBe(404);
  await guest.post("/auth/out");
  await open.say(waiter, "/fixloop resume");
  await expect.poll(() => guests.ended).toBe(true);
  owners.close();
});

test("markup and formulas in a title, a file or an agent's words stay text", async () => {
  const title = `=HYPERLINK("x") <img src=x onerror=alert(1)> "]) click n0 [a](b)`;
  const repo = await world.repo(ASKING);
  const issue = await repo.start({ title });
  const words = "<img src=x> ![a](http://127.0.0.1:1/a.png) [b](javascript:alert(1))";
  await repo.fix(fixWith({ "src/<img src=x>.js": "// </pre><img src=x> \u202E\n" }, { why: words, risks: words }));
  const pages = await (await as("maintainer")).crawl(`/dashboard?repository=${repo.name}`);
  const html = [...pages].filter(([, text]) => text.startsWith("<!doctype"));
  expect(html.filter(([, text]) => /<img|href="javascript|\u202E/.test(text)).map(([path]) => path)).toEqual([]);
  const narrowed = (path: string) => pages.get(`/dashboard${path}?repository=${encodeURIComponent(repo.name)}`);
  for (const text of [
    narrowed(""),
    narrowed("/board"),
    narrowed("/graph"),
    pages.get(`/dashboard/goals/${repo.name}/${issue}`),
  ])
    expect(text).toContain("=HYPERLINK(&quot;x&quot;) &lt;img src=x onerror=alert(1)&gt;");
  expect(narrowed("/board.csv")).toContain(`,"'${title.replaceAll('"', '""')}",`);
  expect(narrowed("/graph.mmd")).toMatch(
    /^flowchart LR\n {2}n0\["[^"<[\]]+: #61;HYPERLINK[^"<[\]]+<br>needs decision"\]$/,
  );
});

test("a pull request is proven only while its head is one that was verified", async () => {
  const repo = await world.repo();
  const { issue, pull } = await repo.opened();
  const proof = async () => (await repo.status(issue)).proof.state;
  expect(await proof()).toBe("proven");
  expect(await repo.statusComment(issue)).toContain("**Proof:** The regression test fails before and passes after.");
  await repo.push({ "src/add.js": "exports.add = (a, b) => a * b + 1;\n" }, (await repo.head(pull)).ref);
  await expect.poll(proof).toBe("outdated");
  await repo.verifyTurn();
  await expect.poll(proof).toBe("failed");
  const pushAndVerify = async (files: Record<string, string>) => {
    await repo.push(files, (await repo.head(pull)).ref);
    await expect.poll(proof).toBe("outdated");
    await repo.verifyTurn();
    return proof();
  };
  expect(await pushAndVerify({ "test/add.test.js": "// Nothing\n" })).toBe("failed");
  expect(await pushAndVerify({ ...FIX.files, "notes.md": "Mended.\n" })).toBe("proven");

  const adopted = await repo.pullRequest();
  await repo.say(adopted, "/fixloop watch");
  expect(await repo.status(adopted)).toMatchObject({
    pullRequest: adopted,
    title: "A change",
    proof: { state: "none" },
  });
});
