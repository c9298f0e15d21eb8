import { Lagging } from "../../github/errors.ts";
import { hasOpenGoal, watchedPullRequests } from "../../kernel/goals.ts";
import { type Entry, markHandled } from "../../kernel/inbox.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import { transact, wake } from "../../kernel/transaction.ts";
import { isKnown, whenToRead } from "../../policy/lifecycle/check-hints.ts";
import { advance } from "../advance.ts";
import type { App } from "../app.ts";
import type { Delivery } from "../delivery.ts";
import { handleEntries } from "../inbox.ts";
import { observe } from "../observe.ts";

/** Holds the webhooks about one commit's checks until a read is worth its cost, and then answers them all with one. */
export async function followCheckHints(
  app: App,
  repositoryId: number,
  revision: string,
  entries: Entry[],
): Promise<void> {
  const [first, last] = [entries[0], entries.at(-1)];
  if (!first || !last) return;
  const watched = await watchedPullRequests(app.db, repositoryId, revision);
  // A commit that no goal has yet is held too: its checks can report before we have heard of the push.
  if (watched.length === 0 && !(await hasOpenGoal(app.db, repositoryId))) return markHandled(app.db, entries);

  const hints = entries.flatMap(({ facts }) => (facts as Delivery).check ?? []);
  const onHead = watched.filter(({ facts }) => facts.head === revision);
  const arrived = { first: first.received_at, last: last.received_at };
  const readAt = whenToRead(hints, onHead[0]?.facts.checks ?? [], arrived, app.timers.checks);
  if (readAt > app.clock()) {
    for (const { id, stage, facts } of onHead) {
      const hasNews = hints.some((hint) => !isKnown(hint, facts.checks));
      if (hasNews && stage !== "ci_pending") await transact(app, (tx) => advance(tx, id));
    }
    return wake(app, "lifecycle", first.subject, readAt);
  }
  await handleEntries(app, entries, async () => {
    for (const { number } of watched) {
      const repository = await repositoryById(app.db, repositoryId);
      await app.github.budget.admitBackground(repository.installation_id);
      const { facts } = await observe(app, repository, number);
      if (facts?.kind !== "pull_request" || facts.state !== "open" || facts.head !== revision) continue;
      if (facts.mergeState === "unknown" || !hints.every((hint) => isKnown(hint, facts.checks)))
        throw new Lagging("GitHub's API is behind.");
    }
  });
}
