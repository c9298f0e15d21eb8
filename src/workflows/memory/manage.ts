import { randomUUID } from "node:crypto";
import { readGlances } from "../../github/snapshot.ts";
import { deleteCard, newestCards } from "../../kernel/cards.ts";
import { recordEvent } from "../../kernel/events.ts";
import { indexOf } from "../../kernel/memory-index.ts";
import { deletePreference, preferencesOf } from "../../kernel/preferences.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import { type Store, type Tx, transact } from "../../kernel/transaction.ts";
import { builtinMemory } from "../../memory/builtin.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { indexedLanes } from "../../policy/memory/lanes.ts";
import type { MemoryListing, MemorySearch } from "../../protocol/memory.ts";
import type { App } from "../app.ts";
import { observeRepository } from "../observe-repository.ts";
import { findInMemory } from "./find.ts";
import { requestSync } from "./provider.ts";

/** From our own rows, with no call to GitHub or the provider. `limit` is for the cards. */
export async function listMemory(
  { db }: Pick<Store, "db">,
  repositoryId: number,
  { limit }: { limit: number },
): Promise<MemoryListing> {
  const [{ config }, cards, preferences, index] = await Promise.all([
    repositoryById(db, repositoryId),
    newestCards(db, repositoryId, limit),
    preferencesOf(db, repositoryId),
    indexOf(db, repositoryId),
  ]);
  const { recall, write_back, resource_paths, resource_revision } = config.memory;
  return {
    recall,
    writeBack: write_back,
    cards: cards.map(({ id, state, reason, issue, pull_request, content, created_at }) => ({
      id,
      state,
      reason,
      issue,
      pullRequest: pull_request,
      card: content,
      createdAt: created_at.toISOString(),
    })),
    totalCards: cards[0]?.total ?? 0,
    preferences: preferences.map(({ id, surface, text, given_by, created_at }) => ({
      id,
      surface,
      text,
      by: given_by,
      createdAt: created_at.toISOString(),
    })),
    resources: {
      paths: resource_paths,
      pinned: resource_revision !== undefined,
      revision: index?.revision ?? null,
      files: index?.files ?? 0,
    },
    lastSync: index ? { provider: index.provider, at: index.synced_at.toISOString(), error: index.error } : null,
  };
}

/** A person's search, at the default branch's head. It shows stale hits too, and counts and changes nothing. */
export async function searchMemory(app: App, known: Repository, query: string): Promise<MemorySearch> {
  const { repository, snapshot } = await observeRepository(app, known, (ref) => readGlances(app.github, ref, []));
  const lanes = indexedLanes(repository.config.memory);
  if (lanes.length === 0) return { status: "off", hits: [] };
  const found = snapshot.head && (await findInMemory(app, { repository, revision: snapshot.head, lanes, query }));
  return found ? { status: "searched", hits: found.hits } : { status: "unavailable", hits: [] };
}

/** Erases a preference or a card. Returns whether the repository had one with that id. */
export function forgetMemory(store: Store, repositoryId: number, id: string, by: string): Promise<boolean> {
  return transact(store, async (tx) => erase(tx, await repositoryById(tx.db, repositoryId), id, by));
}

export async function erase(tx: Tx, repository: Repository, id: string, by: string): Promise<boolean> {
  const card = await deleteCard(tx, repository.id, id);
  const number = card?.issue ?? (await deletePreference(tx, repository.id, id))?.number;
  if (number === undefined) return false;
  if (card) {
    // Its words are in our own database even if memory is off, or has moved to another provider.
    await builtinMemory(tx.db, repository.id).remove("cards", [id]);
    await requestSync(tx, repository);
  }
  await recordEvent(tx, {
    id: randomUUID(),
    kind: "memory_forgotten",
    subject: { repositoryId: repository.id, number },
    goalId: card?.goal_id ?? undefined,
    data: { id, by },
  });
  return true;
}
