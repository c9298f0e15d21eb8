const REFERENCE = /^(?:https?:\/\/[^/]+\/)?([\w-]+\/(?!\.\.?[#/])[\w.-]+)(?:#|\/issues\/|\/pull\/)(\d+)(?:[/#?].*)?$/i;

/** `OWNER/REPO#N` or a URL, as the end of an API path. */
export function referencePath(reference: string): string {
  const [, repository, number] = REFERENCE.exec(reference.trim()) ?? [];
  if (!repository) throw new Error(`Expected OWNER/REPO#N, such as acme/app#12, and not "${reference}".`);
  return `${repository}/${number}`;
}
