import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { logExcerpt } from "../../../src/policy/ci/log-excerpt.ts";
import { redactSecrets } from "../../../src/policy/text/secrets.ts";

const stamped = (...lines: string[]) =>
  `\uFEFF${lines.map((line) => `2025-01-02T03:04:05.1234567Z ${line}\r\n`).join("")}`;
const noise = (word: string, length: number) => Array.from({ length }, (_, index) => `${word} ${index}`);
const step = (command: string, ...output: string[]) => [`##[group]Run ${command}`, "##[endgroup]", ...output];
const EXIT = "##[error]Process completed with exit code 1.";
const CLEAN_UP = ["Post job cleanup.", ...noise("[command]git config", 50), "Cleaning up orphan processes"];

test("shows the failing step as plain text, and nothing before or after it", () => {
  const log = stamped(
    ...step("npm ci", ...noise("added", 50)),
    ...step("npm test", "\x1b[31mFAIL\x1b[0m \x1b]8;;file:///a\x07a.test.js\x1b]8;;\x1b\\", "", "##[debug]x", EXIT),
    ...step("upload", "uploaded"),
    ...CLEAN_UP,
    "##[error]The cache could not be saved",
  );
  expect(logExcerpt(log, 4000)).toBe("Run npm test\nFAIL a.test.js\nProcess completed with exit code 1.");
});

test("finds a failure far from the end of a long step", () => {
  const failure = ["not ok 7 - rounds half up", "  expected: 101", "  actual: 100"];
  const log = stamped(...step("npm test", ...noise("ok", 5000), ...failure, ...noise("ok", 5000), "# fail 1", EXIT));
  const excerpt = logExcerpt(log, 1000);
  expect(excerpt).toContain(failure.join("\n"));
  expect(excerpt).toMatch(/^Run npm test\n\[…\]\n.*\[…\]\n.*# fail 1\nProcess completed with exit code 1\.$/s);
});

test("shows what an earlier step found, when the failing one only passes that on", () => {
  const log = stamped(...step("tsc || true", "a.ts(1,1): error TS2322: No", "done"), ...step("exit 1", EXIT));
  expect(logExcerpt(log, 500)).toBe(
    "a.ts(1,1): error TS2322: No\n[…]\nRun exit 1\nProcess completed with exit code 1.",
  );
});

test.each([
  ["a log without markers", "one\ntwo\nthree\n", 10, "two\nthree"],
  ["a log without errors", stamped(...step("make", "last"), ...CLEAN_UP), 99, "Run make\nlast"],
  ["a failed clean-up", stamped(...step("make"), "Post job cleanup.", "##[error]No"), 99, "Post job cleanup.\nNo"],
  ["a long line", `error: bad ${"x".repeat(5000)}\nend`, 99, "error: bad …\nend"],
  ["an empty log", "", 99, ""],
])("%s", (_, log, longest, excerpt) => {
  expect(logExcerpt(log, longest)).toBe(excerpt);
});

test("keeps within the limit, and leaves a secret whole or out", async () => {
  const token = ["ghp", "Zq8".repeat(12)].join("_");
  const key = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const keyLines = String(key).trim().split("\n");
  const piece = fc.oneof(
    fc.constantFrom(keyLines, [EXIT], ["Error: no"], step("make"), noise("ok", 20)),
    fc.nat(250).map((words) => [`${"word ".repeat(words)}${token} end`]),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), fc.nat(3000), async (pieces, longest) => {
      const excerpt = logExcerpt(stamped(...pieces.flat()), longest);
      expect(excerpt.length).toBeLessThanOrEqual(longest);
      const redacted = redactSecrets(excerpt);
      expect(["ghp", "Zq8", ...keyLines.slice(1, -1)].filter((part) => redacted.includes(part))).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
