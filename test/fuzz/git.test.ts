import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unpackedSize } from "../../src/git/binary-hunks.ts";
import { diffTrees } from "../../src/git/diff-trees.ts";
import { log } from "../../src/history/log.ts";
import { editsOf, hunksOf } from "../../src/policy/patch/hunks.ts";
import { decidingRules, parseCodeowners } from "../../src/policy/reviewers/codeowners.ts";
import { readMailmap } from "../../src/policy/reviewers/mailmap.ts";
import { cases, madeOf, savedAs, scratchRepository } from "./support.ts";

const { folder, gitDir, git } = scratchRepository();
const write = (name: string, content: string | Uint8Array) => writeFileSync(join(folder, name), content);
const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
const fileName = madeOf(["a", "b", " ", "é", '"', "\n", "\t", "\\", ":", "@@", "-"], 4, 1);

interface Commit {
  author: string;
  message: string;
  files: [path: string, text: string][];
}

/** Makes a new `main` of these commits, each with nothing but its own files. */
function commitAll(commits: Commit[]) {
  const stream = commits.flatMap(({ author, message, files }, time) => [
    `commit refs/heads/main\ncommitter ${author} <who@example.com> ${time} +0000\n${data(message)}deleteall\n`,
    ...files.map(([path, text]) => `M 644 inline ${JSON.stringify(path)}\n${data(text)}`),
  ]);
  git(["fast-import", "--quiet", "--force"], stream.join(""));
}

test("a CODEOWNERS pattern takes the paths that git would ignore by it, however the file is saved", () => {
  const name = fc.oneof(madeOf(["a", "b", ".", "*", "?", "\\ ", "\\*"], 3, 1), fc.constant("**"));
  const pattern = fc
    .tuple(fc.constantFrom("", "/"), fc.array(name, { minLength: 1, maxLength: 3 }), fc.constantFrom("", "/"))
    .map(([start, names, end]) => start + names.join("/") + end)
    // GitHub's own rule for `docs/*`; `docs/**/`, where the public cases differ from git; and stars that git reads by their neighbours.
    .filter((text) => !/\/\*$|\*\*\/$|[^/]\*\*|\*\*[^/]/.test(text));
  const names = ["a", "b", "ab", "a.b", " ", "a*"];
  const deeper = (paths: string[]) => paths.flatMap((path) => names.map((last) => `${path}/${last}`));
  const paths = [...names, ...deeper(names), ...deeper(deeper(names)), ...deeper(["a/b/a", "b/a/b/a"])];
  const property = fc.property(pattern, savedAs, (text, save) => {
    write(".gitignore", `${text}\n`);
    const ignored = git(["check-ignore", "--no-index", "--stdin", "-z"], paths.join("\0")).split("\0").slice(0, -1);
    const { rules } = parseCodeowners(save(`# Owners\n${text} @ada\n`));
    expect([...decidingRules(rules, paths).keys()]).toEqual(ignored);
  });
  fc.assert(property, cases(60));
});

test("a mailmap gives the names that git gives, however the file is saved", () => {
  const [names, emails] = [
    ["", "Ada", "ADA", "Bo Li"],
    ["a@x", "A@X", "b@x"],
  ];
  const signature = fc.tuple(fc.constantFrom(...names), fc.constantFrom(" ", "\t", ""), fc.constantFrom(...emails));
  const line = fc
    .tuple(fc.constantFrom("", "", "# "), fc.array(signature, { maxLength: 3 }), fc.constantFrom("", " # old", " <"))
    .map(([start, parts, end]) => start + parts.map(([name, gap, email]) => `${name}${gap}<${email}>`).join(" ") + end);
  const asked = names.slice(1).flatMap((name) => emails.map((email) => ({ name, email })));
  const written = ({ name, email }: (typeof asked)[number]) => `${name} <${email}>\n`;
  const property = fc.property(fc.array(line, { maxLength: 6 }), savedAs, (lines, save) => {
    write(".mailmap", lines.join("\n"));
    const proper = readMailmap(save(lines.join("\n")));
    expect(asked.map(proper).map(written).join("")).toBe(
      git(["check-mailmap", "--stdin"], asked.map(written).join("")),
    );
  });
  fc.assert(property, cases(60));
});

test("the log gives back the commits that were made, whatever their messages and file names hold", async () => {
  const reviewer = fc.record({ name: fc.constantFrom("Ada", "Li, Bo", "é"), email: fc.constantFrom("a@x", "") });
  const commit = fc.record({
    author: madeOf(["a", "é", "%n", "a b"], 3, 1),
    prose: madeOf(["\n", "\r\n", "a", " ", "%x00", "commit ", "\x01", "not reviewed-by: b"], 6),
    key: fc.constantFrom("Reviewed-by: ", "REVIEWED-BY :"),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    reviewedBy: fc.array(reviewer, { maxLength: 2 }),
    paths: fc.uniqueArray(fileName, { maxLength: 3 }),
  });
  const property = fc.asyncProperty(fc.array(commit, { minLength: 1, maxLength: 8 }), async (made) => {
    commitAll(
      made.map(({ author, prose, key, lineEnd, reviewedBy, paths }, index) => ({
        author,
        message: [prose, ...reviewedBy.map(({ name, email }) => `${key}${name} <${email}>`)].join(lineEnd),
        files: paths.map((path) => [path, `${index}`]),
      })),
    );
    const read = [];
    for await (const { author, reviewedBy, files, time } of log(gitDir, ["--reverse"], ["main"]))
      read.push({ author: author.name, reviewedBy, files: new Set(files), time });
    expect(read).toEqual(
      made.map(({ author, reviewedBy, paths }, time) => {
        return { author, reviewedBy, files: new Set([...paths, ...(made[time - 1]?.paths ?? [])]), time };
      }),
    );
  });
  await fc.assert(property, cases(15));
});

test("a diff's lines turn each file into its new text, also when they look like a diff themselves", async () => {
  const line = madeOf(["a", "b", "+", "-", " ", "@@ -1 +1 @@", "diff --git a/a b/a", "\\ No newline", "\u2028"], 2);
  const lines = fc.array(line, { maxLength: 20, size: "max" });
  const file = fc.record({ path: fileName, before: lines, after: lines, lineEnd: fc.constantFrom("\n", "\r\n") });
  const files = fc.uniqueArray(file, { selector: ({ path }) => path, minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(files, async (written) => {
    commitAll(
      (["before", "after"] as const).map((side) => ({
        author: "Ada",
        message: side,
        files: written.map((each) => [each.path, each[side].map((text) => text + each.lineEnd).join("")]),
      })),
    );
    const changed = (await diffTrees(gitDir, "main~", "main")).files;
    for (const { path, before, after } of written) {
      const { added = [], removed = [], diff = "" } = changed.find((each) => each.path === path) ?? {};
      expect([...before, ...added].sort()).toEqual([...after, ...removed].sort());
      expect(editsOf(diff).flatMap((edit) => edit.added)).toEqual(added);
      expect(editsOf(diff).flatMap((edit) => edit.removed)).toEqual(removed);
      for (const hunk of hunksOf(diff)) {
        // The first line may be the heading.
        expect(before.join("\n")).toContain(hunk.before.slice(1).join("\n"));
        expect(after.join("\n")).toContain(hunk.after.slice(1).join("\n"));
      }
    }
  });
  await fc.assert(property, cases(15));
});

test("a binary patch is never counted as smaller than git unpacks it, and a damaged one throws nothing", () => {
  const bytes = fc.uint8Array({ maxLength: 600, size: "max" });
  const property = fc.property(bytes, bytes, fc.nat(30), fc.nat(), (kept, added, copies, cut) => {
    const before = Buffer.concat([Buffer.of(0), kept]);
    const after = Buffer.concat([before, added, ...Array(copies + 1).fill(before)]);
    write("before", before);
    write("after", after);
    const patch = git(["diff", "--no-index", "--binary", "before", "after"]);
    const deltas = [...patch.matchAll(/^delta (\d+)$/gm)].reduce((sum, [, size]) => sum + Number(size), 0);
    expect(unpackedSize(patch, 2 ** 24)).toBe(before.length + after.length + deltas);
    expect(() => unpackedSize(patch.slice(0, cut % patch.length) + patch, 2 ** 24)).not.toThrow();
  });
  fc.assert(property, cases(40));
});
