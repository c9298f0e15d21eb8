import { writersAmong } from "../github/access.ts";
import { classify } from "../github/errors.ts";
import type { RawEvidence } from "../github/issue-evidence.ts";
import { digest } from "../platform/digest.ts";
import type { IssueEvidence } from "../platform/documents.ts";
import { textDigest } from "../policy/admission.ts";
import { parseCommands } from "../policy/commands/parse.ts";
import type { Repository } from "../policy/goal/state.ts";
import type { App } from "./app.ts";

/** Reduces an issue's evidence to ids and versions, and finds out which of it comes from writers. */
export async function reduceEvidence(
  app: App,
  repository: Repository,
  { complete, reopenedAt, pullRequests, edits, ...raw }: RawEvidence,
  known: IssueEvidence | undefined,
): Promise<IssueEvidence> {
  const remarks = raw.comments.filter(({ author, body }) => author && !author.bot && parseCommands(body).length === 0);
  const credited = new Map(known?.complete ? known.comments.map(({ id, writer }) => [id, writer]) : []);
  const logins = [
    ...remarks.filter(({ id }) => !credited.has(id)).map(({ author }) => author?.login),
    ...edits.map(({ login }) => login),
  ];
  // Where the App is not installed, as on a public issue that blocks one of ours, GitHub will not say.
  const writers = await writersAmong(app.github, repository, logins).catch((error: unknown) => {
    if (!classify(error, app.clock()).lasting) throw error;
  });
  const isWriter = (login = ""): boolean => writers?.has(login) ?? false;
  const outsiderEdits = edits.filter(({ login }) => !isWriter(login)).map(({ at }) => at);
  // GitHub names only the last editor, and a writer who ticks a box has not vouched for the rest.
  if (known?.outsiderEditAt) outsiderEdits.push(known.outsiderEditAt);
  return {
    complete: complete && writers !== undefined,
    text: textDigest(raw),
    outsiderEditAt: outsiderEdits.sort().at(-1) ?? null,
    reopenedAt,
    pullRequests,
    comments: remarks.map(({ id, author, editedAt, body }) => ({
      id,
      // Two edits can fall within one of GitHub's whole seconds.
      version: digest([editedAt, body]).slice(0, 16),
      writer: credited.get(id) ?? isWriter(author?.login),
    })),
  };
}
