import type { Signature } from "./facts.ts";

const ENTRY = /^(?!#)([^<]*)<([^>]*)>(?:([^<#]*)<([^>]*)>)?/;

const keyOf = (name: string, email: string): string => `${name.trim()}<${email}>`.toLowerCase();

/** Gives the proper name and email for a signature, by the four forms of gitmailmap(5). */
export function readMailmap(text: string): (signature: Signature) => Signature {
  const entries = new Map<string, Partial<Signature>>();
  for (const line of text.split("\n")) {
    const [, name = "", firstEmail, oldName = "", oldEmail] = ENTRY.exec(line.trim()) ?? [];
    if (firstEmail === undefined) continue;
    const key = keyOf(oldName, oldEmail ?? firstEmail);
    // Lines for an email alone add up, while a later line for a name and email replaces the earlier.
    const earlier = oldName.trim() ? undefined : entries.get(key);
    entries.set(key, {
      name: name.trim() || earlier?.name,
      email: oldEmail === undefined ? earlier?.email : firstEmail,
    });
  }
  return ({ name, email }) => {
    const proper = entries.get(keyOf(name, email)) ?? entries.get(keyOf("", email));
    return { name: proper?.name ?? name, email: proper?.email ?? email };
  };
}
