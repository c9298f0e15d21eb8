import { describe, expect, test } from "vitest";
import { CONFIG, FIX, fixWith, PROJECT, RESULT, type Script, VALIDATION } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();
const TOKEN = ["ghp", "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"].join("_");
const ORDINARY = "// Secret rotation fails; see /etc/hosts. The token and password come from the keyring.\n";

describe("a patch that ends without a push", () => {
  const cases: [string, Script, RegExp, { verified?: boolean; config?: string; test?: string }?][] = [
    [
      "its test already passes on the base",
      fixWith({ "test/add.test.js": PROJECT["test/zero.test.js"] }),
      /already passes on the base/,
      { verified: true },
    ],
    [
      "it does not make its test pass",
      fixWith({ "src/add.js": "exports.add = () => 1;\n" }),
      /test fails with the patch/,
      { verified: true },
    ],
    [
      "it breaks a check",
      fixWith({ "lint-error": "x\n" }),
      /check `test ! -e lint-error` fails/,
      { verified: true, config: "  checks: [test ! -e lint-error]\n" },
    ],
    ["it holds a token", fixWith({ "src/auth.js": `exports.token = "${TOKEN}";\n` }), /`src\/auth.js` holds a secret/],
    [
      "a UTF-16 file in it holds a token",
      fixWith({ "src/blob.bin": [...TOKEN].join("\0") }),
      /`src\/blob.bin` holds a secret/,
    ],
    ["its prose holds a token", fixWith({}, { why: `I used ${TOKEN}` }), /`why` holds a secret/],
    [
      "it holds the runner's path",
      { ...FIX, code: 'files["src/path.js"] = "// " + process.cwd() + "/src\\n";' },
      /local path/,
    ],
    ["it has too many lines", fixWith({ "src/big.js": "// line\n".repeat(600) }), /603 lines.*600/],
    [
      "it has too many files",
      fixWith(Object.fromEntries(Array.from({ length: 19 }, (_, n) => [`src/${n}.js`, "\n"]))),
      /21 files.*20/,
    ],
    [
      "it touches a protected path",
      fixWith({ "docs/CODEOWNERS": "* @nobody\n" }),
      /protected path.*`docs\/CODEOWNERS`/,
    ],
    [
      "a test that the agent did not name fails",
      fixWith({ "test/other.test.js": "process.exit(1);\n" }),
      /test fails with the patch/,
      { verified: true, test: "node --test {files}" },
    ],
    ["it is empty", { result: RESULT }, /no change to any file/],
  ];

  test.each(cases)(
    "because %s: one repair turn, then a gate",
    async (_, script, reason, { verified, config = "", test = "node {files}" } = {}) => {
      const repo = await world.repo({ [CONFIG]: `validation:\n  test: ${test}\n${config}` });
      const issue = await repo.start();
      const attempt = () => (verified ? repo.fix(script) : repo.agentTurn(script));
      await attempt();
      expect(await repo.statusComment(issue)).toMatch(reason);

      const repair = await attempt();
      expect(repair.evidence.at(-1)).toEqual({ kind: "failed_proof", text: expect.stringMatching(reason) });
      expect(await repo.statusComment(issue)).toMatch(reason);
      expect(await repo.status(issue)).toMatchObject({
        stage: "needs_decision",
        gates: [{ kind: "stuck" }],
        turnsSpent: 2,
        pullRequest: null,
      });
      expect(await repo.hasNoTurn()).toBe(true);
      expect((await world.requests()).filter(({ path }) => path === `/${repo.name}.git/git-receive-pack`)).toEqual([]);
      expect(await repo.ownBranches()).toEqual([]);
      expect([await world.dump(), ...world.logs, ...(await repo.botComments(issue))].join()).not.toContain(TOKEN);
    },
  );
});

test("the repair turn gets the patch and a redacted tail, which are erased once the goal moves on", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  const noisy = `console.log("NOISE-" + 1, ${JSON.stringify(TOKEN.split("_"))}.join("_"), __filename);\nprocess.exit(1);\n`;
  await repo.fix(fixWith({ "test/add.test.js": noisy.replace(/"aB3(.{10})/, '"aB3" + "$1" + "') }));

  const { evidence } = await repo.fix();
  const [earlier, failure] = evidence.slice(-2);
  expect(earlier.text).toContain("+exports.add = (a, b) => a + b;");
  expect(failure.text).toMatch(/NOISE-1 .* test\/add.test.js/);
  expect(failure.text).not.toContain(TOKEN);
  await repo.reach(issue, "review_wait");
  expect(await world.dump()).not.toContain("NOISE-");
});

test("ordinary words about secrets pass the scan", async () => {
  const repo = await world.repo();
  const issue = await repo.start({ title: "Secret rotation fails" });
  await repo.fix(fixWith({ "src/notes.js": ORDINARY }, { summary: "Secret rotation fails no more", why: ORDINARY }));
  await repo.reach(issue, "review_wait");
  expect((await repo.pulls())[0].title).toBe("Secret rotation fails no more");
});

test("a secret that the patch removes is not shown in the description", async () => {
  const repo = await world.repo({ "src/add.js": `const token = "${TOKEN}";\n${PROJECT["src/add.js"]}` });
  await repo.opened();
  expect((await repo.pulls())[0].body).toMatch(/^-const token = /m);
  expect((await repo.pulls())[0].body).not.toContain(TOKEN);
});

test("a follow-up cannot undo the fix by bending the regression test", async () => {
  const repo = await world.repo();
  const { issue, pull } = await repo.opened();
  await repo.say(pull, "/fixloop fix Simplify");
  const bent = FIX.files["test/add.test.js"].replace("4", "0");
  await repo.fix({
    files: { "src/add.js": PROJECT["src/add.js"], "test/add.test.js": bent },
    result: { summary: "Simplify" },
  });
  expect(await repo.statusComment(issue)).toContain("already passes on the base");
  expect(await repo.api("GET", `/pulls/${pull}/commits`)).toHaveLength(1);
});

test("the caches that tools leave behind stay out of the patch, and a test may be named by its full path", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  const junk = { "src/__pycache__/a.pyc": "\0", "node_modules/a/index.js": "\n", ".DS_Store": "\0" };
  await repo.fix({ ...fixWith(junk), code: 'result.tests = process.cwd() + "/test/add.test.js";' });
  const files = await repo.api("GET", `/pulls/${(await repo.status(issue)).pullRequest}/files`);
  expect(files.map(({ filename }: any) => filename)).toEqual(Object.keys(FIX.files));
});

test("the App's own secrets are found, though they have no known shape", async () => {
  const repo = await world.repo();
  const issue = await repo.start();
  await repo.agentTurn(fixWith({ "notes.md": `${world.env.WEBHOOK_SECRET}\n` }));
  expect(await repo.statusComment(issue)).toContain("holds a secret");
});

test("a test that only fails to load on the base, and a check that fails there too, are declared", async () => {
  const repo = await world.repo({ [CONFIG]: `${VALIDATION}  checks: [exit 3]\n` });
  await repo.start();
  await repo.fix(fixWith({ "src/new.js": "\n", "test/add.test.js": 'require("../src/new.js");\n' }));
  expect((await repo.pulls())[0].body).toMatch(/Weaker proof.*also fails on the base/s);
});

test("a check is not excused by failing on the base for want of an earlier check's output", async () => {
  const repo = await world.repo({ [CONFIG]: `${VALIDATION}  checks: [touch built, test -e built -a ! -e broken]\n` });
  const issue = await repo.start();
  await repo.fix(fixWith({ broken: "\n" }));
  expect(await repo.statusComment(issue)).toContain("fails with the patch");
});

describe("what a person must look at", () => {
  test("no test command: the gate shows a snippet, and the same patch is proven once the config has it", async () => {
    const repo = await world.repo({ [CONFIG]: undefined });
    const issue = await repo.start();
    await repo.agentTurn();
    expect(await repo.statusComment(issue)).toMatch(/no test command.*```yaml\n {2}validation:/s);
    await repo.say(issue, "/fixloop approve");
    expect(await repo.lastReply(issue)).toContain("has to change first");

    await repo.push({ [CONFIG]: VALIDATION });
    await repo.verifyTurn();
    expect((await repo.reach(issue, "review_wait")).turnsSpent).toBe(1);
  });

  test.each([
    ["a failed set-up", `${VALIDATION}  setup: exit 7\n`, /set-up command `exit 7` failed/],
    ["a missing program", "validation:\n  test: no-such-runner {files}\n", /could not start/],
    ["a timeout", "validation:\n  test: sleep 60\nlimits:\n  turn_minutes: 0.05\n", /timed out.*turn_minutes/s],
  ])("%s spends no repair turn, and its gate closes when the config changes", async (_, config, reason) => {
    const repo = await world.repo({ [CONFIG]: config });
    const issue = await repo.start();
    await repo.fix();
    expect(await repo.gates(issue)).toEqual(["validation"]);
    expect(await repo.statusComment(issue)).toMatch(reason);

    await repo.push({ [CONFIG]: VALIDATION });
    await repo.verifyTurn();
    expect((await repo.reach(issue, "review_wait")).turnsSpent).toBe(1);
  });

  test("a failed set-up shows its output, and retry proves the same patch on the mended base", async () => {
    const repo = await world.repo({ [CONFIG]: `${VALIDATION}  setup: cat lock-file\n` });
    const issue = await repo.start();
    await repo.fix();
    expect(await repo.statusComment(issue)).toContain("lock-file: No such file");
    const mended = await repo.push({ "lock-file": "\n" });
    await repo.say(issue, "/fixloop retry");
    await repo.verifyTurn();
    const { pullRequest, turnsSpent } = await repo.reach(issue, "review_wait");
    expect(turnsSpent).toBe(1);
    expect(await repo.api("GET", `/pulls/${pullRequest}/commits`)).toMatchObject([{ parents: [{ sha: mended }] }]);
    await world.settle();
    expect(await world.dump()).not.toContain("No such file");
  });

  test("a waiver can be taken back before the patch is published", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn({ files: { "src/add.js": FIX.files["src/add.js"] }, result: RESULT });
    await repo.say(issue, "/fixloop approve");
    await repo.say(issue, "/fixloop reject");
    expect((await repo.status(issue)).stage).toBe("stopped");
  });

  test("a patch with no test goes ahead only when approved, and is labelled as not proven", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn({ files: { "src/add.js": FIX.files["src/add.js"] }, result: { ...RESULT, tests: [] } });
    expect(await repo.status(issue)).toMatchObject({
      gates: [{ kind: "unproven" }],
      drafts: [{ kind: "description" }, { kind: "patch", text: expect.stringContaining("a + b") }],
    });
    await repo.say(issue, "/fixloop fix");
    expect(await repo.hasNoTurn()).toBe(true);

    await repo.say(issue, "/fixloop approve");
    await repo.verifyTurn();
    await repo.reach(issue, "review_wait");
    expect((await repo.pulls())[0].body).toMatch(/Not proven.*`maintainer` let the patch go ahead/s);
  });

  test("a patch that deletes a test can be sent back with retry", async () => {
    const repo = await world.repo();
    const issue = await repo.start();
    await repo.agentTurn(fixWith({ "test/zero.test.js": null }));
    expect(await repo.gates(issue)).toEqual(["unproven"]);

    await repo.say(issue, "/fixloop retry");
    expect((await repo.fix()).evidence.at(-1).text).toContain("test/zero.test.js");
    await repo.reach(issue, "review_wait");
  });
});
