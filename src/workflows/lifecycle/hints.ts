import { Lagging } from "../../github/errors.ts";
import { issuesLinkedTo } from "../../kernel/goals.ts";
import { leaveNote } from "../../kernel/inbox.ts";
import { markOf } from "../../kernel/marks.ts";
import { findRepository, repositoriesOf } from "../../kernel/repositories.ts";
import { findSubject, parseSubjectKey, type Subject, subjectKey } from "../../kernel/subjects.ts";
import { transact } from "../../kernel/transaction.ts";
import type { SubjectFacts } from "../../platform/documents.ts";
import type { App } from "../app.ts";
import { type Delivery, INSTALLATION_KEY, repositoryOf } from "../delivery.ts";
import { dueEntries, handleEntries } from "../inbox.ts";
import { notePushes } from "../metrics/evidence.ts";
import { observe } from "../observe.ts";
import { resumeForReporter } from "../reporter-reply.ts";
import { reviewsMark } from "../reviewers/rank.ts";
import { followCheckHints } from "./checks.ts";
import { lookAtRepository } from "./monitor.ts";

const NEW_HEAD = ["opened", "reopened", "synchronize"];

/** Answers all the hints about one subject, commit, repository or installation with as few reads as will do. */
export async function followHints(app: App, key: string): Promise<void> {
  const entries = await dueEntries(app, "lifecycle", key);
  const hints: Delivery[] = entries.map(({ facts }) => facts);
  if (key.startsWith(INSTALLATION_KEY)) return handleEntries(app, entries, () => tellRepositories(app, hints));
  const { repositoryId, number, revision } = parseSubjectKey(key);
  if (revision) return followCheckHints(app, repositoryId, revision, entries);
  await handleEntries(app, entries, () =>
    number === undefined ? lookAtRepository(app, repositoryId, hints) : lookAtSubject(app, repositoryId, number, hints),
  );
}

async function lookAtSubject(app: App, repositoryId: number, number: number, hints: Delivery[]): Promise<void> {
  if (hints.some(({ merged }) => merged) && (await markOf(app.db, reviewsMark(repositoryId)))) {
    await transact(app, (tx) => leaveNote(tx, "reviewers", String(repositoryId)));
  }
  const subject = { repositoryId, number };
  const ref = hints.map(repositoryOf).findLast(Boolean) ?? (await findRepository(app.db, repositoryId));
  if (!ref) return;
  await passOn(app, subject, hints);
  const stored = (await findSubject(app.db, subject))?.facts;
  if (!stored) return;
  await notePushes(app, subject, hints);
  await app.github.budget.admitBackground(ref.installation_id);
  const { facts } = await observe(app, ref, number, { stored });
  for (const { reporterReply } of hints) if (reporterReply) await resumeForReporter(app, subject, reporterReply);
  if (facts && (isUnsettled(facts) || hints.some((hint) => isAhead(hint, facts))))
    throw new Lagging("GitHub's API is behind.");
}

/** A pull request's news is also news for the issues that it is linked to, and a new head may change the config. */
async function passOn(app: App, subject: Subject, hints: Delivery[]): Promise<void> {
  const actions = hints.flatMap(({ event, action }) => (event === "pull_request" && action ? action : []));
  if (actions.length === 0) return;
  const issues = await issuesLinkedTo(app.db, subject);
  const hasNewHead = actions.some((action) => NEW_HEAD.includes(action));
  if (issues.length === 0 && !hasNewHead) return;
  await transact(app, async (tx) => {
    for (const number of issues) await leaveNote(tx, "lifecycle", subjectKey({ ...subject, number }));
    if (hasNewHead) await leaveNote(tx, "config", subjectKey(subject), hints.findLast(repositoryOf));
  });
}

/** GitHub sends no event when it has worked a merge out. */
function isUnsettled(facts: SubjectFacts): boolean {
  return (
    facts.kind === "pull_request" &&
    facts.state === "open" &&
    (facts.mergeState === "unknown" || (!facts.fork && facts.head !== facts.branchHead))
  );
}

function isAhead({ merged, updatedAt }: Delivery, facts: SubjectFacts): boolean {
  if (facts.state === "merged") return false;
  return merged === true || (updatedAt !== undefined && Date.parse(updatedAt) > Date.parse(facts.updatedAt));
}

/** Passes news of an installation on to the repositories that it concerns. */
function tellRepositories(app: App, hints: Delivery[]): Promise<void> {
  return transact(app, async (tx) => {
    for (const { event, action, installationId = 0, repositoryIds } of hints) {
      const ids = event === "installation_repositories" ? [] : await repositoriesOf(tx.db, installationId);
      for (const id of new Set([...ids, ...(repositoryIds ?? [])]))
        await leaveNote(tx, "lifecycle", String(id), { event, action });
    }
  });
}
