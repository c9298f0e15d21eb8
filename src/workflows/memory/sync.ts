import { GitError } from "../../git/git-error.ts";
import { Refusal } from "../../github/errors.ts";
import { readGlances } from "../../github/snapshot.ts";
import { activeCardIds, activeCards, dropDraftsEndedBefore } from "../../kernel/cards.ts";
import { leaveNote } from "../../kernel/inbox.ts";
import {
  deleteEntries,
  entriesIn,
  type IndexEntry,
  repositoriesToSync,
  saveEntries,
  saveIndex,
} from "../../kernel/memory-index.ts";
import { transact } from "../../kernel/transaction.ts";
import { type MemoryDocument, MemoryError, type MemoryProvider } from "../../memory/provider.ts";
import { inBatches } from "../../platform/batches.ts";
import { later } from "../../platform/clock.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { cardText } from "../../policy/memory/card.ts";
import { indexBasis, indexedLanes, resourceRevision } from "../../policy/memory/lanes.ts";
import { LANES, type Lane, type SyncPreview } from "../../protocol/memory.ts";
import type { App } from "../app.ts";
import { observeRepository } from "../observe-repository.ts";
import { providerFor } from "./provider.ts";
import { readResources, resourcesAt } from "./resources.ts";
import { WRITE_BACK_PATIENCE } from "./write-back.ts";

/** The difference between what a provider should hold and what it has been given. */
interface Plan {
  repository: Repository;
  provider: MemoryProvider;
  basis: string;
  revision: string | null;
  files: number;
  add: IndexEntry[];
  remove: IndexEntry[];
}

/** Says what a sync would write, without a call to the provider. With `start`, a worker then does it. */
export async function previewSync(app: App, known: Repository, { start }: { start: boolean }): Promise<SyncPreview> {
  const { provider, revision, add, remove } = await planSync(app, known);
  if (start) await transact(app, (tx) => leaveNote(tx, "memory", String(known.id), { byOperator: true }));
  const named = (entries: IndexEntry[]): SyncPreview["add"] =>
    entries.map(({ lane, id, path }) => ({ lane, name: path ?? id }));
  return { provider: provider.name, revision, add: named(add), remove: named(remove), started: start };
}

/**
 * Brings the provider in line with the cards and the files. A failure is kept for the operator to see, and the next
 * sync goes on from where this one stopped. Only the operator can have it empty the index of a memory that is off.
 */
export async function syncMemory(app: App, known: Repository, { byOperator }: { byOperator: boolean }): Promise<void> {
  const outcome = { repository_id: known.id, provider: providerFor(app, known).name, synced_at: app.clock() };
  try {
    if (!byOperator) await app.github.budget.admitBackground(known.installation_id);
    const plan = await planSync(app, known);
    if (!byOperator && indexedLanes(plan.repository.config.memory).length === 0) return;
    for (const lane of LANES) await carryOut(app, plan, lane);
    await saveIndex(app.db, { ...outcome, basis: plan.basis, revision: plan.revision, files: plan.files, error: null });
  } catch (err) {
    app.log.warn({ err, repository: known.id }, "Memory not synced");
    await saveIndex(app.db, { ...outcome, basis: null, error: explainSyncFailure(err) ?? "See the server's log." });
  }
}

/** The cause, where it is fit to show. */
export function explainSyncFailure(error: unknown): string | undefined {
  const isOurs = error instanceof MemoryError || error instanceof GitError || error instanceof Refusal;
  return isOurs ? error.message : undefined;
}

/** Keeps rolling indexes rolling, retries failed syncs, and drops the drafts of a write-back that was given up. */
export async function tendMemory(app: App): Promise<void> {
  await dropDraftsEndedBefore(app.db, later(app.clock(), -WRITE_BACK_PATIENCE));
  const ids = await repositoriesToSync(app.db);
  await transact(app, async (tx) => {
    for (const id of ids) await leaveNote(tx, "memory", String(id));
  });
}

async function planSync(app: App, known: Repository): Promise<Plan> {
  const { repository, snapshot } = await observeRepository(app, known, (ref) => readGlances(app.github, ref, []));
  if (repository.config_problems.length > 0) throw new MemoryError("The repository's config has to be mended first.");
  if (repository.access === "unreachable") throw new MemoryError("The repository is no longer served.");
  const { memory } = repository.config;
  const provider = providerFor(app, repository);
  const revision = resourceRevision(memory, snapshot.head);
  const resources = revision ? await resourcesAt(app, repository, revision) : [];
  const cardIds = indexedLanes(memory).includes("cards") ? await activeCardIds(app.db, repository.id) : [];
  const wanted = [...cardIds.map((id): IndexEntry => ({ id, lane: "cards", path: null, blob: null })), ...resources];

  const given = await entriesIn(app.db, { repository_id: repository.id, store: provider.store });
  const wantedIds = new Set(wanted.map(({ id }) => id));
  const storedIds = new Set(given.filter(({ stored }) => stored).map(({ id }) => id));
  return {
    repository,
    provider,
    basis: indexBasis(provider.store, memory, snapshot.head),
    revision,
    files: resources.length,
    add: wanted.filter(({ id }) => !storedIds.has(id)),
    remove: given.filter(({ id }) => !wantedIds.has(id)),
  };
}

async function carryOut(app: App, plan: Plan, lane: Lane): Promise<void> {
  const { repository, provider } = plan;
  const key = { repository_id: repository.id, store: provider.store };
  const batches = (entries: IndexEntry[]): IndexEntry[][] =>
    inBatches(
      entries.filter((entry) => entry.lane === lane),
      provider.batchSize,
    );
  // An entry is marked before its write, so that whatever a crash leaves in the provider is known and can be removed.
  for (const batch of batches(plan.remove)) {
    const ids = batch.map(({ id }) => id);
    await saveEntries(app.db, key, batch, false);
    await provider.remove(lane, ids);
    await deleteEntries(app.db, key, ids);
  }
  for (const batch of batches(plan.add)) {
    const documents = await read(app, plan, lane, batch);
    await saveEntries(app.db, key, batch, false);
    if (documents.length > 0) await provider.put(lane, documents);
    await saveEntries(app.db, key, batch, true);
  }
}

async function read(
  app: App,
  { repository, revision }: Plan,
  lane: Lane,
  batch: IndexEntry[],
): Promise<MemoryDocument[]> {
  if (lane === "resources") return revision ? readResources(app, repository, revision, batch) : [];
  const ids = batch.map(({ id }) => id);
  return (await activeCards(app.db, repository.id, ids)).map(({ id, content }) => ({ id, ...cardText(content) }));
}
