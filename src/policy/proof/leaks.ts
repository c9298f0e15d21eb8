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

export function leaksInResult(result: AgentResult, hidden: Private): string[] {
  return Object.entries(result).flatMap(([field, value]) =>
    leakIn(`The result's \`${field}\``, stringsIn(value).join("\n"), hidden),
  );
}

function stringsIn(value: unknown): string[] {
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [String(value)];
}

export function leaksInPatch(files: ChangedFile[], hidden: Private): string[] {
  // Names first: every other message about the patch quotes them.
  const inNames = leakIn("A file name in the patch", files.map(({ path }) => path).join("\n"), hidden);
  if (inNames.length > 0) return inNames;
  return files.flatMap(({ path, added }) => leakIn(`A line added to ${code(path)}`, added.join("\n"), hidden));
}

function leakIn(place: string, text: string, { secrets, folders }: Private): string[] {
  // Without its NULs, UTF-16 reads as plain text.
  const secret = findSecret(text.includes("\0") ? `${text}\n${text.replaceAll("\0", "")}` : text, secrets);
  if (secret) return [`${place} holds a secret (${secret.kind}).`];
  return findLocalPath(text, folders) ? [`${place} holds a local path of the runner's machine.`] : [];
}
