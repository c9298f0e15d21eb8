import { cp, readFile, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";

/** Where the App recognises a comment that it has posted, although GitHub's reply was lost. */
const GUARD = { file: "dist/src/github/comments.js", code: "body.includes(marker)" };

/** A copy of the built App that lacks one idempotency guard. */
export async function sabotagedCopy(folder: string): Promise<string> {
  const root = join(folder, "sabotaged");
  for (const path of ["dist", "package.json", "app.yml"]) await cp(path, join(root, path), { recursive: true });
  await symlink(resolve("node_modules"), join(root, "node_modules"));
  const pieces = (await readFile(GUARD.file, "utf8")).split(GUARD.code);
  if (pieces.length !== 2) throw new Error(`Cannot sabotage: ${GUARD.file} must hold \`${GUARD.code}\` exactly once.`);
  await writeFile(join(root, GUARD.file), pieces.join("false"));
  return root;
}
