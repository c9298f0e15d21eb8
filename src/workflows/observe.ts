import { isDeepStrictEqual } from "node:util";
import { locateRepository } from "../github/access.ts";
import type { RepositoryRef } from "../github/client.ts";
import { type Blocker, readSubject } from "../github/snapshot.ts";
import { waitersIn } from "../kernel/conditions.ts";
import { recordEvent } from "../kernel/events.ts";
import { findGoal, lockGoal, reopenGoal, subjectOf } from "../kernel/goals.ts";
import { restoreGrants } from "../kernel/grants.ts";
import { leaveNote } from "../kernel/inbox.ts";
import { countUnchanged } from "../kernel/metrics/observations.ts";
import { findRepository } from "../kernel/repositories.ts";
import { findSubject, type Subject, saveSubject, subjectKey } from "../kernel/subjects.ts";
import { type Tx, transact } from "../kernel/transaction.ts";
import type { SubjectFacts } from "../platform/documents.ts";
import type { Goal, Repository } from "../policy/goal/state.ts";
import { withoutInvisible } from "../policy/text/invisible.ts";
import { redactSecrets } from "../policy/text/secrets.ts";
import { advance } from "./advance.ts";
import type { App } from "./app.ts";
import { notePullRequest } from "./metrics/evidence.ts";
import { observeRepository } from "./observe-repository.ts";
import { reduceEvidence } from "./reduce-evidence.ts";

export interface Observation {
  repository: Repository;
  /** The default branch's. */
  head: string | undefined;
  /** Absent if the number does not exist. */
  facts: SubjectFacts | undefined;
}

/** Reads an issue or pull request with its repository, stores what changed, and lets that take effect. */
export async function observe(
  app: App,
  ref: RepositoryRef,
  number: number,
  { blockers = true, stored }: { blockers?: boolean; stored?: SubjectFacts } = {},
): Promise<Observation> {
  const subject = { repositoryId: ref.id, number };
  const known = stored ?? (await findSubject(app.db, subject))?.facts;
  const observedAt = app.clock();
  const { repository, snapshot } = await observeRepository(app, ref, (current) =>
    readSubject(app.github, current, number, known?.kind === "pull_request" ? known.checks : []),
  );
  if (blockers) for (const blocker of snapshot.blockers) await observeBlocker(app, repository, blocker);
  let facts = snapshot.facts ? withKnownConflict(snapshot.facts, known) : known && vanished(known);
  if (facts?.title) facts = { ...facts, title: redactSecrets(withoutInvisible(facts.title), app.secrets) };
  if (facts?.kind === "issue" && snapshot.evidence) {
    const before = known?.kind === "issue" ? known.evidence : undefined;
    facts = { ...facts, evidence: await reduceEvidence(app, repository, snapshot.evidence, before) };
  }
  // Before a follow-up that this read calls for can replace what it shows.
  if (facts?.kind === "pull_request") await notePullRequest(app, subject, facts);
  // What was known before the read may have been replaced during it.
  const isOld =
    isDeepStrictEqual(facts, known) && isDeepStrictEqual(facts, (await findSubject(app.db, subject))?.facts);
  if (facts && (isOld || !(await transact(app, (tx) => settleSubject(tx, subject, facts, observedAt)))))
    await countUnchanged(app, ref.id);
  return { repository, head: snapshot.head, facts: snapshot.facts && facts };
}

/** GitHub forgets a conflict whenever the base moves, until it has worked the merge out again. */
function withKnownConflict(facts: SubjectFacts, known: SubjectFacts | undefined): SubjectFacts {
  if (facts.kind !== "pull_request" || known?.kind !== "pull_request") return facts;
  const stillConflicts = facts.mergeState === "unknown" && known.mergeState === "dirty" && facts.head === known.head;
  return stillConflicts ? { ...facts, mergeState: "dirty" } : facts;
}

/** A subject that we have seen and GitHub no longer shows was deleted or transferred. */
function vanished({ title: _, ...known }: SubjectFacts): SubjectFacts {
  return known.kind === "issue" ? { ...known, state: "gone" } : { ...known, state: "closed" };
}

/** Where the App is not installed, the blocked repository's token can still read a public blocker. */
async function observeBlocker(app: App, home: Repository, { repository, number }: Blocker): Promise<void> {
  if ((await findSubject(app.db, { repositoryId: repository.id, number }))?.facts.state === "open") return;
  const ref =
    (await findRepository(app.db, repository.id)) ?? (await locateRepository(app.github, repository.full_name));
  await observe(app, ref ?? { ...repository, installation_id: home.installation_id }, number, { blockers: false });
}

/** Returns whether the observation was news. */
async function settleSubject(tx: Tx, subject: Subject, facts: SubjectFacts, observedAt: Date): Promise<boolean> {
  if (!(await saveSubject(tx, subject, facts, observedAt))) return false;
  const key = subjectKey(subject);
  const goal = await findGoal(tx.db, subject);
  if (goal?.ending?.outcome === "closed" && goal.pull_request === subject.number && facts.state !== "closed")
    await revive(tx, goal);
  if (goal) await advance(tx, goal.id);
  if (facts.kind === "pull_request" && facts.state === "merged") {
    await recordEvent(tx, {
      id: `pr_merged:${key}`,
      kind: "pr_merged",
      subject,
      goalId: goal?.id,
      data: { commit: facts.mergeCommit },
    });
  }
  if ((await waitersIn(tx.db, subject.repositoryId, subject.number)).length > 0) await leaveNote(tx, "rollout", key);
  return true;
}

/** Reopening a pull request undoes its closing, and no more: the goal gets back just the grants that it had. */
async function revive(tx: Tx, { id }: Goal): Promise<void> {
  const goal = await lockGoal(tx, id);
  if (!goal.ended_at || (await findGoal(tx.db, subjectOf(goal)))?.id !== id) return;
  await restoreGrants(tx, id, goal.ended_at);
  await reopenGoal(tx, goal);
}
