import fc from "fast-check";
import { expect, test } from "vitest";
import { referencePath } from "../../src/cli/reference.ts";
import { parseChatRequest } from "../../src/policy/chat/request.ts";
import { logExcerpt } from "../../src/policy/ci/log-excerpt.ts";
import { parseCommands } from "../../src/policy/commands/parse.ts";
import { toCsv } from "../../src/policy/metrics/csv.ts";
import { visibleText } from "../../src/policy/text/hidden.ts";
import { inert, inertWithin } from "../../src/policy/text/markdown.ts";
import { withoutQuotedText } from "../../src/policy/text/quoted.ts";
import { tablesIn, tomlFrom } from "../../src/runner/hosts/toml.ts";
import { cases, madeOf, savedAs } from "./support.ts";

const MARKUP = [
  "\n",
  "\n\n",
  " ",
  "a",
  "> ",
  "- ",
  "`",
  "```\n",
  "<!--",
  "-->",
  "<b>",
  "[",
  "](x)",
  "|",
  "-|-\n",
  "\\",
];
const comment = madeOf([...MARKUP, "\n/fixloop ", "\n/fixloop stop\n", "fix", " after #1", "approve", "@fixloop "]);
const repository = fc.stringMatching(/^[a-z][a-z\d-]{0,8}\/[a-z_.-]{0,4}[a-z]$/);
const number = fc.integer({ min: 1, max: 999_999_999 });

test("a comment has the same commands however it is saved and cased, and none once it is quoted or made inert", () => {
  const names = (text: string) => parseCommands(text).map(({ name }) => name);
  const property = fc.property(comment, savedAs, (text, save) => {
    expect(parseCommands(save(text))).toEqual(parseCommands(text));
    expect(names(text.toUpperCase())).toEqual(names(text));
    expect(names(text.replace(/^/gm, "> "))).toEqual([]);
    expect(names(inert(text))).toEqual([]);
  });
  fc.assert(property, cases(400));
});

test("line ends change nothing of what a reader sees, and nothing is added to it", () => {
  const property = fc.property(comment, (text) => {
    const [crlf, visible] = [text.replaceAll("\n", "\r\n"), visibleText(text)];
    const words = (seen: string) => seen.replace(/[\s\\]/g, "");
    expect(words(visibleText(`\uFEFF${crlf}`))).toBe(words(visible));
    expect(visible.length).toBeLessThanOrEqual(text.length);
    expect(inert(crlf)).toBe(inert(text));
    expect(withoutQuotedText(crlf)).toEqual(withoutQuotedText(text));
  });
  fc.assert(property, cases(300));
});

test("inert text keeps within its room", () => {
  const property = fc.property(comment, fc.integer({ min: 1, max: 60 }), (text, longest) => {
    expect(inertWithin(text, longest).length).toBeLessThanOrEqual(longest);
  });
  fc.assert(property, cases(100));
});

test("a log's excerpt is the same with colours, times and CRLF, and has only the log's own lines", () => {
  const line = madeOf(["ok", " a", "Error: ", "##[error]", "##[group]Run ", "FAIL "], 3);
  const property = fc.property(fc.array(line, { maxLength: 60, size: "max" }), savedAs, (lines, save) => {
    const excerpt = logExcerpt(lines.join("\n"), 200);
    const dressed = lines.map((text) => `2026-01-02T03:04:05.678Z \x1b[31m${text}\x1b[0m`);
    expect(logExcerpt(save(dressed.join("\n")), 200)).toBe(excerpt);
    expect(excerpt.split("\n").filter((text) => text !== "[…]" && !lines.join("\n").includes(text))).toEqual([]);
  });
  fc.assert(property, cases(100));
});

test("every way to write a reference names the same issue, on the command line, in a comment and in chat", () => {
  const form = fc.constantFrom("R#N", "https://github.com/R/issues/N", "HTTPS://GitHub.com/R/pull/N/files?w=1#top");
  const property = fc.property(repository, number, form, (name, issue, template) => {
    const reference = template.replace(/\bN\b/, String(issue)).replace(/\bR\b/, name);
    const named = { repository: name, number: issue };
    expect(referencePath(` ${reference}\r\n`)).toBe(`${name}/${issue}`);
    expect(parseCommands(`/fixloop fix after ${reference}`)).toMatchObject([{ after: [named] }]);
    expect(parseChatRequest(`Approve ${reference}`)).toEqual({ target: named, request: { kind: "approve" } });
  });
  fc.assert(property, cases(100));
});

test("a reference is refused, or stays in its place in the path of a call", () => {
  const name = madeOf(["a", ".", "/", "%2e", "?", "\\"], 2, 1);
  const property = fc.property(name, name, (owner, repo) => {
    let path: string;
    try {
      path = `/goals/${referencePath(`${owner}/${repo}#1`)}`;
    } catch (error) {
      return void expect(String(error)).toContain("Expected OWNER/REPO#N");
    }
    expect(new URL(path, "http://localhost").pathname).toBe(path);
  });
  fc.assert(property, cases(500));
});

test("a chat message asks for the same in any case, and with invisible characters", () => {
  const message = madeOf(["approve", "reject", "fix", "please", " ", " ", "a/b#1", " merge", "?", " if", "thanks"], 6);
  const property = fc.property(message, (text) => {
    const { request } = parseChatRequest(text);
    expect(parseChatRequest(text.toUpperCase()).request.kind).toBe(request.kind);
    expect(parseChatRequest(`\uFEFF${[...text].join("\u200B")}\r\n`)).toEqual(parseChatRequest(text));
  });
  fc.assert(property, cases(300));
});

test("CSV reads back by RFC 4180, and no cell begins a formula", () => {
  const cell = madeOf(["a", ",", ";", '"', "\r", "\n", "\t", " ", "=", "-", "@", "＋"], 4);
  const property = fc.property(fc.array(fc.record({ a: cell, b: cell })), (rows) => {
    const fields = toCsv(["a", "b"], rows).matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(?:,|\r\n)/gy);
    const read = Array.from(fields, ([, quoted, bare = ""]) => quoted?.replaceAll('""', '"') ?? bare);
    expect(read.map((text) => text.replace(/^'/, ""))).toEqual(["a", "b", ...rows.flatMap(({ a, b }) => [a, b])]);
    expect(read.filter((text) => /^\s*[=@＋-]/.test(text))).toEqual([]);
  });
  fc.assert(property, cases(200));
});

test("TOML settings read back as they were written, among comments and however the file is saved", () => {
  const key = fc.constantFrom("model", "base_url", "env-key");
  const value = madeOf(["a", "#", " ", "=", "[b]", "'", '"', "\\"], 4).map((text) => JSON.stringify(text));
  const table = fc.dictionary(key, value, { noNullPrototype: true });
  const remark = madeOf([" a", "'", '"', "[b]", " = "], 2);
  const property = fc.property(table, table, remark, savedAs, (top, inner, said, save) => {
    const tables = { "": top, "model_providers.own": inner };
    const text = tomlFrom(tables).replace(/$/gm, ` #${said}`);
    expect(Object.fromEntries(tablesIn(save(text)))).toEqual(tables);
  });
  fc.assert(property, cases(200));
});
