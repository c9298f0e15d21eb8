import { once } from "node:events";
import { blobIds } from "../../git/list-files.ts";
import { activeCards, type Card } from "../../kernel/cards.ts";
import { entriesIn } from "../../kernel/memory-index.ts";
import { MemoryError } from "../../memory/provider.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { changedFiles } from "../../policy/memory/card.ts";
import { bestHits, MOST_CANDIDATES } from "../../policy/memory/lanes.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import { type Hit, type Lane, MAX_QUERY } from "../../protocol/memory.ts";
import { type App, withMirror } from "../app.ts";
import { providerFor } from "./provider.ts";

export interface Question {
  repository: Repository;
  revision: string;
  lanes: Lane[];
  /** Used and forgotten. */
  query: string;
}

export interface Findings {
  hits: Hit[];
  /** The cards among them. `outdated`: the files changed after the card's merge, and the revision is not just older. */
  cards: (Card & { changed: string[]; outdated: boolean })[];
}

/** Searches, and checks each hit against the revision. It writes nothing. Absent if it failed or took too long. */
export async function findInMemory(app: App, question: Question): Promise<Findings | undefined> {
  // A claim's lease is running meanwhile.
  const signal = AbortSignal.timeout(Math.ceil(Math.min(app.memory.recallMs, app.timers.leaseMs / 3)));
  const tooLate = once(signal, "abort").then(() => Promise.reject(new MemoryError("Recall took too long.")));
  try {
    return await Promise.race([find(app, question, signal), tooLate]);
  } catch (err) {
    app.log.warn({ err, repository: question.repository.id }, "Going on without memory");
    return undefined;
  }
}

async function find(
  app: App,
  { repository, revision, lanes, query }: Question,
  signal: AbortSignal,
): Promise<Findings> {
  const provider = providerFor(app, repository);
  // Redacted before it is cut, which could make a secret unrecognisable.
  const words = Buffer.from(redactSecrets(query, app.secrets).slice(0, MAX_QUERY)).toString();
  const search = (lane: Lane): Promise<string[]> | string[] =>
    lanes.includes(lane) ? provider.search(lane, words, MOST_CANDIDATES, signal) : [];
  const [cardIds, resourceIds] = await Promise.all([search("cards"), search("resources")]);

  // The provider is believed in nothing but the order: an id counts only if it is one of this repository's rows.
  const cards = inOrder(cardIds, await activeCards(app.db, repository.id, cardIds));
  const entries = await entriesIn(app.db, { repository_id: repository.id, store: provider.store }, resourceIds);
  const resources = inOrder(resourceIds, entries).flatMap(({ id, path, blob }) => (path ? { id, path, blob } : []));
  const paths = [...cards.flatMap(({ content }) => content.files), ...resources].map(({ path }) => path);
  if (paths.length === 0) return { hits: [], cards: [] };
  const { blobs, checked } = await withMirror(app, repository, async (mirror) => {
    const blobs = await mirror.read([revision], (gitDir) => blobIds(gitDir, revision, paths));
    const checks = cards.map(async (card) => {
      const changed = changedFiles(card.content, blobs);
      return {
        ...card,
        changed,
        outdated: changed.length > 0 && (await mirror.contains(revision, card.content.revision)),
      };
    });
    return { blobs, checked: await Promise.all(checks) };
  });

  const verdict = (holds: boolean): Hit["verdict"] => (holds ? "confirmed" : "stale");
  const cardHits = bestHits(
    checked.map(({ id, changed, issue, pull_request: pullRequest, content: card }) => ({
      kind: "learning_card",
      id,
      verdict: verdict(changed.length === 0),
      issue,
      pullRequest,
      card,
    })),
  );
  const resourceHits = bestHits(
    resources.map(({ id, path, blob }) => ({ kind: "resource", id, verdict: verdict(blobs.get(path) === blob), path })),
  );
  return { hits: [...cardHits, ...resourceHits], cards: checked.slice(0, cardHits.length) };
}

function inOrder<Row extends { id: string }>(ids: string[], rows: Row[]): Row[] {
  return ids.flatMap((id) => rows.find((row) => row.id === id) ?? []);
}
