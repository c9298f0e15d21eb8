import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { z } from "zod";
import { parseYaml } from "../../src/chat/parse-yaml.ts";
import { parseConfig } from "../../src/policy/config-file.ts";
import { pathMatcher } from "../../src/policy/patch/path-patterns.ts";
import { privilegedWorkflows } from "../../src/policy/patch/privileged-ci.ts";
import { MAX_WORKFLOW_BYTES, MAX_WORKFLOW_TOKENS, parseWorkflow } from "../../src/policy/patch/workflow.ts";
import { filterIncludes, MAX_FILTER_LENGTH } from "../../src/policy/patch/workflow-filters.ts";
import { globProblem, normalizeGlob } from "../../src/policy/text/globs.ts";
import { MAX_ALIASES, MAX_NESTING } from "../../src/policy/text/yaml.ts";
import { cases, madeOf, savedAs } from "./support.ts";

const anyYaml = (text: string) => parseYaml(text, z.unknown());
const reasons = (text: string) => privilegedWorkflows([{ path: "ci.yml", text }], "fix").map(({ reason }) => reason);
const UNREADABLE = [expect.stringContaining("cannot be read")];
const style = fc.record({ indent: fc.constantFrom(1, 2, 4), collectionStyle: fc.constantFrom("block", "flow") });

test("a config gives back what was written, in any style, case of its keys and way of saving", () => {
  const command = madeOf(["npm", " a", ": b", " #c", "'", '"', "*", "&", "{files}", "- d", "é"], 5, 1);
  const config = fc.record({
    validation: fc.record({ test: command.map((text) => text.trim()) }),
    limits: fc.record({ files: fc.integer({ min: 1, max: 1000 }) }),
  });
  const property = fc.property(config, style, savedAs, (written, options, save) => {
    const text = stringify(written, options).replace(/\b(?:validation|test|limits)(?=:)/g, (key) => key.toUpperCase());
    expect(parseConfig(save(text))).toMatchObject({ config: written });
  });
  fc.assert(property, cases(100));
});

test("any text gives a value, or problems on lines that it has", () => {
  const signs = [
    "[",
    "]",
    "{",
    "}",
    "- ",
    "? ",
    ": ",
    "\n",
    " ",
    "&a ",
    "*a ",
    ",",
    '"',
    "'",
    "#",
    "|",
    "!!set ",
    "<<",
  ];
  const words = ["on: push\n", "limits", "files", "1", "__proto__", "constructor", "---\n", "\t", "@", "%YAML 1.1\n"];
  const property = fc.property(madeOf([...signs, ...words], 12), (text) => {
    const problems = [parseConfig(text), anyYaml(text)].flatMap((read) => ("problems" in read ? read.problems : []));
    const lines = problems.map((problem) => Number(/^Line (\d+): /.exec(problem)?.[1]));
    expect(lines.filter((line) => !(line <= text.split("\n").length))).toEqual([]);
    expect(() => reasons(text)).not.toThrow();
  });
  fc.assert(property, cases(400));
});

test.each(["[", "{", "{a: ", "- ", "? ", "- ? ", "[{", "&a ["])("a flood of %j is refused for its depth", (opening) => {
  const flood = opening.repeat(30_000 / opening.length);
  expect(parseConfig(flood)).toEqual({ problems: [expect.stringContaining(`the limit is ${MAX_NESTING} levels`)] });
  expect(reasons(flood)).toEqual(UNREADABLE);
});

test("nesting and aliases are taken up to their limits, and no further", () => {
  const nested = (depth: number) => `${"[".repeat(depth)}a${"]".repeat(depth)}`;
  const aliased = (count: number) => `[&a x, &b [*a], *b${", *a".repeat(count - 3)}]`;
  for (const text of [nested(MAX_NESTING), aliased(MAX_ALIASES)]) expect(anyYaml(text)).toHaveProperty("value");
  for (const text of [nested(MAX_NESTING + 1), aliased(MAX_ALIASES + 1), "&a [*a]"])
    expect(anyYaml(text)).toHaveProperty("problems");
});

test("a workflow's secret is found wherever it stands, in any style and way of saving", () => {
  const around = madeOf(["echo ", "'", "}}", "\n", `\${{ 'a}}' }}`, `\${{ github.sha }}`, "#", ": "], 4);
  const expression = fc.constantFrom("secrets.KEY", "SECRETS['KEY']", "toJSON(secrets)", "'}}' && secrets.KEY");
  const property = fc.property(around, expression, around, style, savedAs, (before, secret, after, options, save) => {
    const running = (used: string) =>
      save(stringify({ on: ["push"], jobs: { a: { steps: [{ run: `${before}\${{ ${used} }}${after}` }] } } }, options));
    expect(reasons(running(secret))).toEqual([expect.stringContaining("uses secrets")]);
    expect(reasons(running("secrets.GITHUB_TOKEN"))).toEqual([]);
  });
  fc.assert(property, cases(60));
});

test("a workflow that is past a limit, or repeats a key, counts as privileged", () => {
  expect(reasons(`on: push\n#${"a".repeat(MAX_WORKFLOW_BYTES)}`)).toEqual(UNREADABLE);
  expect(reasons(`on: { push: { branches: [${"a".repeat(MAX_FILTER_LENGTH + 1)}] } }`)).toEqual(UNREADABLE);
  expect(reasons(`on: push\na: [&a x${", &b y, *b".repeat(MAX_ALIASES + 1)}]`)).toEqual(UNREADABLE);
  expect(reasons(`on: push\na:${"\n".repeat(MAX_WORKFLOW_TOKENS)}`)).toEqual(UNREADABLE);
  expect(reasons("on: push\npermissions: write-all\npermissions: read-all")).toEqual(UNREADABLE);
  expect(parseWorkflow("a: &a { on: push }\n<<: *a")).toMatchObject({ on: { push: {} } });
});

test("a branch filter matches as the regular expression that it stands for", () => {
  const MEANINGS = { a: "a", "b?": "b?", "a+": "a+", "/": "/", ".": "\\.", "\\*": "\\*", "[a-b]+": "[a-b]+" };
  const WILDCARDS = { "*b": "[^/]*b", "**b": ".*b", "**/": "(?:.*/)?" };
  const pieces = fc.array(fc.constantFrom(...Object.entries({ ...MEANINGS, ...WILDCARDS })), { maxLength: 4 });
  const names = fc.array(madeOf(["a", "b", "/", ".", "*"], 5), { minLength: 20, maxLength: 20 });
  const property = fc.property(pieces, names, (chosen, branches) => {
    const [pattern = "", source] = [0, 1].map((side) => chosen.map((piece) => piece[side]).join(""));
    const expected = new RegExp(`^${source}$`);
    expect(branches.filter((name) => filterIncludes([pattern], name))).toEqual(
      branches.filter((name) => expected.test(name)),
    );
  });
  fc.assert(property, cases(300));
});

test("a glob that is accepted can be matched, and takes in all that lies under what it names", () => {
  const glob = madeOf(["a", "b", "/", "*", "**", "?", "{a,b}", "[ab]", "{", "]", "\\(", "(", "+", "!", "."], 5, 1);
  const path = fc.array(fc.constantFrom("a", "b", "ab", ".a"), { minLength: 1, maxLength: 3 });
  const property = fc.property(glob.map(normalizeGlob), path, (pattern, names) => {
    fc.pre(globProblem(pattern) === undefined);
    const takes = pathMatcher([pattern], { ignoreCase: true });
    const file = names.join("/");
    expect(takes(file.toUpperCase())).toBe(takes(file));
    if (picomatch.isMatch(file, pattern, { dot: true })) expect(takes(`${file}/inside`)).toBe(true);
  });
  fc.assert(property, cases(300));
});
