import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** Imports point down this list. Folders on one line do not import each other. */
const LAYERS = [
  ["src/cli"],
  ["src/simulator", "src/runner"],
  ["workers"],
  ["src/webhooks", "src/api", "src/web"],
  ["src/workflows"],
  ["src/github", "src/git", "src/chat", "src/history", "src/memory"],
  ["src/kernel"],
  ["src/policy"],
  ["src/platform"],
  ["src/protocol", "migrations"],
];
const ONLY: Record<string, string[]> = { "src/simulator": [], "src/runner": ["src/protocol"] };

const folderOf = (path: string) => path.split("/", path.startsWith("src/") ? 2 : 1).join("/");
const depthOf = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));

const imports = ["src", "workers", "migrations"]
  .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((file) => join(root, file)))
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(import type [^;]*?)?(?:from |import\()"([^"]+)"/g)].map(
      ([, typeOnly, target = ""]) => ({
        file,
        typeOnly,
        target: target.startsWith(".") ? join(dirname(file), target) : target,
      }),
    ),
  );

test("imports point down the layers", () => {
  const internal = imports.filter(({ target }) => target.endsWith(".ts") && depthOf(folderOf(target)) >= 0);
  const upward = internal.filter(({ file, target }) => {
    const [from, to] = [folderOf(file), folderOf(target)];
    return from !== to && !(depthOf(from) >= 0 && depthOf(to) > depthOf(from) && (ONLY[from]?.includes(to) ?? true));
  });
  expect(internal.length).toBeGreaterThan(500);
  expect(upward).toEqual([]);
});

test("policy does no I/O", () => {
  const io = /^(node:(fs|net|http|child_process)|execa|kysely|probot|src\/platform\/(storage|log|credentials))/;
  expect(
    imports.filter(({ file, target, typeOnly }) => file.startsWith("src/policy/") && !typeOnly && io.test(target)),
  ).toEqual([]);
});
