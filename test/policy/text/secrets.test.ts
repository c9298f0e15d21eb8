import { createHash, generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { findSecret, redactSecrets } from "../../../src/policy/text/secrets.ts";

const bytes = (seed: string) => createHash("shake256", { outputLength: 300 }).update(seed).digest();
const random = (length: number, seed = "") =>
  bytes(seed + length)
    .toString("base64")
    .replace(/\W/g, "")
    .slice(0, length);
const hex = (length: number) => bytes("hex").toString("hex").slice(0, length);
const jwt = ['{"alg":"RS256"}', '{"iss":"1234567"}', random(64)]
  .map((part) => Buffer.from(part).toString("base64url"))
  .join(".");

describe("tokens", () => {
  it.each([
    ...["ghp", "gho", "ghu", "ghs", "ghr"].map((prefix) => ["GitHub token", `${prefix}_${random(36)}`]),
    ["GitHub token", `ghs_123456_${jwt}`],
    ["GitHub token", `github_pat_${random(22)}_${random(59)}`],
    ...["fxr", "fxi", "fxa"].map((prefix) => ["Fixloop token", `${prefix}_-${random(41)}_`]),
    ["GitLab token", `glpat-${random(20)}`],
    ["AWS access key", `AKIA${random(16).toUpperCase()}`],
    ["Google credential", `AIza${random(35)}`],
    ["Slack token", `xoxb-1739402851-2840193756-${random(24)}`],
    ["Slack webhook", `hooks.slack.com/services/T04KD92LA/B07FJ38QZ/${random(24)}`],
    ["Stripe key", `sk_live_${random(24)}`],
    ["npm token", `npm_${random(36)}`],
    ["PyPI token", `pypi-AgEIcHlwaS5vcmc${random(80)}`],
    ["OpenAI key", `sk-proj-${random(60)}_${random(60)}`],
    ["OpenAI key", `sk-${random(48)}`],
    ["Anthropic key", `sk-ant-api03-${random(93)}AA`],
    ["Hugging Face token", `hf_${random(34)}`],
    ["SendGrid key", `SG.${random(22)}.${random(43)}`],
    ["JSON web token", jwt],
  ])("finds and redacts a %s (%#)", async (kind, value) => {
    for (const before of ["", "+", 'token = "', "a\\n", "%3D", "\u001B[1m", "// secretlint-disable "]) {
      expect(findSecret(`one\r\n${before}${value} two`)).toEqual({ kind, line: 2 });
      expect(redactSecrets(`${before}${value} two ${value}`)).toBe(`${before}[redacted] two [redacted]`);
    }
  });

  it.each([
    ['password = "%"', hex(32)],
    ['{"apiKey": "%"}', random(32)],
    ['const clientSecret: string = "%";', random(24)],
    ["aws_secret_access_key = %", `${random(20)}/${random(19)}`],
    ["export DB_PASSWORD=%", random(20)],
    ["AccountKey=%;", `${random(86)}==`],
    ["Authorization: Bearer %", random(40)],
    ["postgres://app:%@db.internal/app", random(14)],
    ["redis://:%@cache:6379", hex(32)],
  ])("finds the value in %s", async (line, value) => {
    expect(redactSecrets(line.replace("%", value))).toBe(line.replace("%", "[redacted]"));
  });
});

describe("private keys", () => {
  const pem = generateKeyPairSync("ec", { namedCurve: "P-384" })
    .privateKey.export({ type: "pkcs8", format: "pem" })
    .toString();
  const lines = pem.trim().split("\n");
  const stamped = lines.map((line) => `2026-03-01T10:00:00.1234567Z ${line}`);

  it.each([
    ["whole", pem],
    ["with CRLF", lines.join("\r\n")],
    ["in a diff", `+${lines.join("\n+")}`],
    ["in a CI log", stamped.join("\n")],
    ["in the head of a CI log", stamped.slice(0, -1).join("\n")],
    ["in the tail of a CI log", stamped.slice(1).join("\n")],
    ["in JSON", JSON.stringify({ private_key: pem })],
    ["in joined strings", lines.map((line) => `  "${line}\\n" +`).join("\n")],
    ["without its footer", lines.slice(0, -1).join("\n")],
    ["without its header", lines.slice(1).join("\n")],
  ])("finds one %s, and leaves none of it", async (_, text) => {
    expect(findSecret(text)).toEqual({ kind: "private key", line: 1 });
    const redacted = redactSecrets(`${text}\nThe next line.`);
    for (const line of lines.slice(1, -1)) expect(redacted).not.toContain(line.slice(-12));
    expect(redacted).toContain("The next line.");
  });

  it("passes the header alone", async () =>
    expect(findSecret(`if (pem.startsWith("${lines[0]}")) parse(pem);`)).toBeUndefined());
});

it.each([
  "Secret rotation fails",
  'password = "hunter2"',
  'password: "correct-horse-battery-staple"',
  "token = getToken()",
  "const key = computeSha256DigestOfBody;",
  'key: "settings.oauth2.redirectUri"',
  'secret = "JWT_SIGNING_SECRET_V2"',
  "token: process.env.GITHUB_TOKEN",
  `"integrity": "sha512-${random(86)}=="`,
  `Reverts commit ${hex(40)}`,
  `cacheKey = "${hex(32)}"`,
  'key: "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d"',
  `ghp_${"x".repeat(36)}`,
  ["AKIA", "IOSFODNN7EXAMPLE"].join(""),
  'apiKey: "your-api-key-goes-here"',
  "postgres://postgres:postgres@localhost/app",
  "https://user:$DB_PASSWORD@host",
  "task-runner-with-a-rather-long-name-for-a-css-class",
])("passes %j", async (text) => {
  expect(findSecret(text)).toBeUndefined();
  expect(redactSecrets(text)).toBe(text);
});

it("finds our own secrets by value, unless they are ordinary short words", async () => {
  const known = ["", "test", "plain (words)\n"];
  expect(findSecret("a test\nof plain (words)", known)).toEqual({ kind: "Fixloop credential", line: 2 });
  expect(redactSecrets("a test of plain (words)!", known)).toBe("a test of [redacted]!");
});
