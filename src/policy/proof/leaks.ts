import type { AgentResult } from "../../protocol/result.ts";
import type { ChangedFile } from "../patch/changed-file.ts";
import { findLocalPath } from "../text/local-paths.ts";
import { code } from "../text/markdown.ts";
import { findSecret } from "../text/secrets.ts";

/** What must not be stored or published, beside secrets of the common shapes. */
export interface Private {
  secrets: readonly string[];
  folders: readonly string[];
}

export async function leaksInResult(result: AgentResult, hidden: Private): Promise<string[]> {
  const leaks = await Promise.all(
    Object.entries(result).map(([field, value]) =>
      leakIn(`The result's \`${field}\``, stringsIn(value).join("\n"), hidden),
    ),
  );
  return leaks.flat();
}

function stringsIn(value: unknown): string[] {
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [String(value)];
}

export async function leaksInPatch(files: ChangedFile[], hidden: Private): Promise<string[]> {
  // Names first: every other message about the patch quotes them.
  const inNames = await leakIn("A file name in the patch", files.map(({ path }) => path).join("\n"), hidden);
  if (inNames.length > 0) return inNames;
  const leaks = await Promise.all(
    files.map(({ path, added }) => leakIn(`A line added to ${code(path)}`, added.join("\n"), hidden)),
  );
  return leaks.flat();
}

async function leakIn(place: string, text: string, { secrets, folders }: Private): Promise<string[]> {
  // Without its NULs, UTF-16 reads as plain text.
  const secret = await findSecret(text.includes("\0") ? `${text}\n${text.replaceAll("\0", "")}` : text, secrets);
  if (secret) return [`${place} holds a secret (${secret.kind}).`];
  return findLocalPath(text, folders) ? [`${place} holds a local path of the runner's machine.`] : [];
}
