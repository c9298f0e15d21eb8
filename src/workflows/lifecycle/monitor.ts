import { checkoutToken } from "../../github/access.ts";
import type { RepositoryRef } from "../../github/client.ts";
import { Lagging, Unreachable } from "../../github/errors.ts";
import { GLANCES_PER_QUERY, type Glance, readGlances } from "../../github/snapshot.ts";
import { leaveNote } from "../../kernel/inbox.ts";
import { countUnchanged } from "../../kernel/metrics/observations.ts";
import { findRepository, monitorSoon, repositoriesOf, setAccess } from "../../kernel/repositories.ts";
import { subjectKey, type Watched, watchedSubjects } from "../../kernel/subjects.ts";
import { transact } from "../../kernel/transaction.ts";
import { DAY, millisecondsBetween } from "../../platform/clock.ts";
import type { Repository } from "../../policy/goal/state.ts";
import type { App } from "../app.ts";
import { type Delivery, repositoryOf } from "../delivery.ts";
import { noteReverts } from "../metrics/evidence.ts";
import { observe } from "../observe.ts";
import { observeRepository } from "../observe-repository.ts";

/** Without a webhook to say that it is gone for good, a repository is waited for this long. */
const LONGEST_ABSENCE = 30 * DAY;

/** After a push to a branch, news of the repository itself, or a long silence. */
export async function lookAtRepository(app: App, repositoryId: number, hints: Delivery[]): Promise<void> {
  const hinted = hints.map(repositoryOf).findLast(Boolean);
  if (hinted?.full_name.endsWith("/.github")) await tellSiblings(app, hinted);
  const known = await findRepository(app.db, repositoryId);
  const mayFeed = known?.config.backlog.label && hints.some(({ event }) => !event);
  const ref = hinted ?? known;
  if (ref && (mayFeed || hints.some(({ changesConfig }) => changesConfig))) {
    const { installation_id: installationId, id, node_id, full_name } = ref;
    const hint: Delivery = { installationId, repository: { id, node_id, full_name } };
    await transact(app, (tx) => leaveNote(tx, "backlog", String(repositoryId), hint));
  }
  if (!known) return;
  await noteReverts(app, known, hints);

  const watched = await watchedSubjects(app.db, repositoryId);
  const aboutItself = hints.some(({ event }) => event && event !== "push");
  const isBase = (branch: string): boolean =>
    [branch, ""].includes(known.default_branch) ||
    watched.some(({ facts }) => facts.kind === "pull_request" && facts.baseBranch === branch);
  const worthALook = watched.length > 0 && hints.some(({ branch }) => branch === undefined || isBase(branch));
  if (!aboutItself && !worthALook) return;
  try {
    await app.github.budget.admitBackground(known.installation_id);
    // Only a token for the repository itself shows that the App is still installed on it.
    if (aboutItself)
      await checkoutToken(app.github, hinted ?? known).catch((error: unknown) => noteLoss(app, known, error));
    await glanceAt(app, hinted ?? known, watched, hints);
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    if (isGone(known, hints, app.clock())) {
      await setAccess(app, repositoryId, "gone");
      await app.mirrors.remove(repositoryId);
    }
  }
}

async function noteLoss(app: App, { id }: Repository, error: unknown): Promise<void> {
  if (!(error instanceof Unreachable)) throw error;
  await setAccess(app, id, "unreachable");
}

function isGone({ access, observed_at }: Repository, hints: Delivery[], now: Date): boolean {
  const announced = hints.some(({ action }) => action === "deleted" || action === "removed");
  return announced || (access === "unreachable" && millisecondsBetween(observed_at, now) > LONGEST_ABSENCE);
}

/** One cheap read for up to a hundred subjects, and a full one only for those that changed. */
async function glanceAt(app: App, ref: RepositoryRef, watched: Watched[], hints: Delivery[]): Promise<void> {
  const unprompted = hints.every(({ event }) => !event);
  // Those whose checks are reporting in will be read soon enough.
  const waiting = watched.filter(({ hasCheckHints }) => !(unprompted && hasCheckHints));
  if (unprompted && waiting.length === 0) return;
  let unsettled = false;
  do {
    const batch = waiting.splice(0, GLANCES_PER_QUERY);
    const numbers = batch.map(({ number }) => number);
    const { repository, snapshot } = await observeRepository(app, ref, (current) =>
      readGlances(app.github, current, numbers),
    );
    for (const subject of batch) {
      const glance = snapshot.glances.get(subject.number);
      const changed = hasChanged(subject, glance);
      unsettled ||=
        glance !== undefined &&
        "mergeState" in glance &&
        glance.mergeState === "unknown" &&
        !changed &&
        subject.facts.state === "open";
      if (changed || (unprompted && mayHideChange(subject))) await observeOrPassOn(app, repository, subject.number);
      else await countUnchanged(app, repository.id);
      if (changed && unprompted) await monitorSoon(app.db, repository.id, app.clock(), app.timers.monitorMs);
    }
  } while (waiting.length > 0);
  if (unsettled) throw new Lagging("GitHub is still working out whether some pull requests can merge.");
}

/** A subject that fails is retried on its own, so that it keeps no other from being looked at. */
async function observeOrPassOn(app: App, repository: Repository, number: number): Promise<void> {
  await observe(app, repository, number).catch((error: unknown) => {
    if (error instanceof Unreachable) throw error;
    return transact(app, (tx) => leaveNote(tx, "lifecycle", subjectKey({ repositoryId: repository.id, number })));
  });
}

function hasChanged({ facts }: Watched, glance: Glance | undefined): boolean {
  if (!glance) return facts.state !== "gone";
  if ("updatedAt" in glance) return glance.updatedAt !== facts.updatedAt;
  if (facts.kind !== "pull_request" || glance.glance !== facts.glance) return true;
  return facts.state === "open" && glance.mergeState !== "unknown" && glance.mergeState !== facts.mergeState;
}

/** A glance shows neither links, nor threads being resolved, nor a check that changes beside one that has failed. */
function mayHideChange({ facts }: Watched): boolean {
  if (facts.kind === "issue") {
    const { complete = true, pullRequests = [] } = facts.evidence ?? {};
    return (
      !complete ||
      facts.blockedBy.some(({ open }) => open) ||
      pullRequests.some(({ closes, state }) => closes && state === "open")
    );
  }
  const awaitsResolution =
    facts.threads.unresolved > 0 &&
    facts.reviews.some(({ verdict, onHead }) => verdict === "changes_requested" && !onHead);
  return awaitsResolution || facts.checks.some(({ state }) => state === "failed" || state === "cancelled");
}

/** The owner's `.github` repository holds the config of all the others that have none. */
function tellSiblings(app: App, { id, installation_id }: RepositoryRef): Promise<void> {
  return transact(app, async (tx) => {
    for (const sibling of await repositoriesOf(tx.db, installation_id))
      if (sibling !== id) await leaveNote(tx, "lifecycle", String(sibling));
  });
}
