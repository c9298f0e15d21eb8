import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 1);

/** The same few cases every time. With `FUZZ_ROUNDS=100`, a hundred times as many, from a new seed. */
export const cases = (count: number) => ({ numRuns: count * ROUNDS, ...(ROUNDS === 1 && { seed: 1 }) });

/** Text that is put together from the pieces that mean something to a parser. */
export const madeOf = (pieces: string[], maxLength = 20, minLength = 0) =>
  fc.string({ unit: fc.constantFrom(...pieces), minLength, maxLength, size: "max" });

/** The ways in which editors save one text. */
export const savedAs = fc.constantFrom<(text: string) => string>(
  (text) => text.replaceAll("\n", "\r\n"),
  (text) => `\uFEFF${text}`,
  (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`,
  (text) => `\n${text}\n\n`,
);

/** `value` with some of its parts, at any depth, left out or replaced by any JSON. */
export function damaged(value: unknown): fc.Arbitrary<unknown> {
  const pathsIn = (part: unknown): string[][] =>
    Object.entries(typeof part === "object" && part ? part : {}).flatMap(([key, inner]) => [
      [key],
      ...pathsIn(inner).map((path) => [key, ...path]),
    ]);
  const odd = fc.oneof(
    fc.constantFrom(undefined, null, "", "\0", "\uD800", -1, 2 ** 53),
    fc.jsonValue({ maxDepth: 1 }),
  );
  return fc.array(fc.tuple(fc.constantFrom(...pathsIn(value)), odd), { maxLength: 3 }).map((changes) => {
    const copy = structuredClone(value);
    for (const [path, replacement] of changes) {
      const parent = path.slice(0, -1).reduce((part: any, key) => part?.[key], copy);
      if (typeof parent === "object" && parent && (!Array.isArray(parent) || /^\d+$/.test(String(path.at(-1)))))
        parent[path.at(-1) as string] = structuredClone(replacement);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

/** An empty repository for the calling file, in which git is the oracle. */
export function scratchRepository() {
  const folder = mkdtempSync(join(tmpdir(), "fixloop-fuzz-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (args: string[], input?: string | Buffer): string => {
    try {
      return execFileSync("git", args, { cwd: folder, env, input, encoding: "utf8", stdio: "pipe" });
    } catch (error: any) {
      // `diff` and `check-ignore` answer with this code.
      if (error.status === 1 && !error.stderr) return error.stdout;
      throw error;
    }
  };
  git(["init", "--quiet", "--template="]);
  return { folder, gitDir: join(folder, ".git"), git };
}
