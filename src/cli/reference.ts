const REFERENCE = /^(?:https?:\/\/[^/]+\/)?([\w-]+\/(?!\.\.?[#/])[\w.-]+)(?:#|\/issues\/|\/pull\/)(\d+)(?:[/#?].*)?$/i;
const REPOSITORY = /^(?:https?:\/\/[^/]+\/)?([\w-]+\/(?!\.\.?\/?$)[\w.-]+?)(?:\.git)?\/?$/;

/** `OWNER/REPO#N` or a URL, as the end of an API path. */
export function referencePath(reference: string): string {
  const [, repository, number] = REFERENCE.exec(reference.trim()) ?? [];
  if (!repository) throw new Error(`Expected OWNER/REPO#N, such as acme/app#12, and not "${reference}".`);
  return `${repository}/${number}`;
}

/** From `OWNER/REPO` or its URL. */
export function repositoryName(reference: string): string {
  const [, name] = REPOSITORY.exec(reference.trim()) ?? [];
  if (!name) throw new Error(`Expected OWNER/REPO, such as acme/app, and not "${reference}".`);
  return name;
}
