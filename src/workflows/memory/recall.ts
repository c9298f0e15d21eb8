import { setCardAside } from "../../kernel/cards.ts";
import { recordEvent } from "../../kernel/events.ts";
import { findGoalById, lockGoal, subjectOf, updateGoal } from "../../kernel/goals.ts";
import type { TurnRow } from "../../kernel/leases.ts";
import { addHits } from "../../kernel/memory-hits.ts";
import { indexOf } from "../../kernel/memory-index.ts";
import { preferencesOf, recordPreferenceUse } from "../../kernel/preferences.ts";
import { repositoryById } from "../../kernel/repositories.ts";
import type { Token } from "../../kernel/tokens.ts";
import { type Tx, transact } from "../../kernel/transaction.ts";
import { digest } from "../../platform/digest.ts";
import type { Goal, Repository } from "../../policy/goal/state.ts";
import { indexBasis, recalledLanes } from "../../policy/memory/lanes.ts";
import { surfacesOf } from "../../policy/memory/preferences.ts";
import { SET_ASIDE } from "../../policy/memory/wording.ts";
import type { Hit, MemorySearch, TurnMemory } from "../../protocol/memory.ts";
import type { Turn } from "../../protocol/turn.ts";
import type { App } from "../app.ts";
import { TurnError } from "../turns/errors.ts";
import { leaseLost, ownTurn, renew } from "../turns/lease.ts";
import { findInMemory } from "./find.ts";
import { providerFor, requestSync } from "./provider.ts";

export interface Recalling {
  repository: Repository;
  goal: Goal;
  turn: Pick<TurnRow, "id" | "kind">;
  revision: string;
}

/** What a turn is given when it is claimed. With memory off and no preference, that costs one query. */
export async function memoryForTurn(app: App, at: Recalling, issue: Turn["issue"]): Promise<TurnMemory | undefined> {
  const { repository, goal, turn } = at;
  if (turn.kind === "verify") return undefined;
  const preferences = await preferencesOf(app.db, repository.id, surfacesOf(turn.kind));
  if (preferences.length > 0) {
    const use = { subject: subjectOf(goal), goalId: goal.id, on: turn.id };
    await transact(app, (tx) => recordPreferenceUse(tx, use, preferences));
  }
  const { status, hits } = await recall(app, at, `${issue.title}\n${issue.body}`);
  const searchable = status !== "off";
  const wantsLesson = repository.config.memory.write_back && turn.kind === "fix";
  if (preferences.length === 0 && !searchable && !wantsLesson) return undefined;
  return {
    preferences: preferences.map(({ id, surface, text }) => ({ id, surface, text })),
    hits,
    searchable,
    wantsLesson,
  };
}

/** An agent's own search, in the repository and at the revision of the turn that it holds. */
export async function searchForTurn(app: App, token: Token, id: string, query: string): Promise<MemorySearch> {
  const turn = await ownTurn(app, token, id);
  if (turn.kind === "verify") throw new TurnError("forbidden", "A `verify` turn has no use for memory.");
  if (!turn.revision || !(await renew(app, turn, { workDone: false }))) throw leaseLost();
  const goal = await findGoalById(app.db, turn.goal_id);
  const repository = await repositoryById(app.db, goal.repository_id);
  return recall(app, { repository, goal, turn, revision: turn.revision }, query);
}

async function recall(app: App, at: Recalling, query: string): Promise<MemorySearch> {
  const { repository, goal, revision } = at;
  const { memory } = repository.config;
  const lanes = recalledLanes(memory);
  if (lanes.length === 0) return { status: "off", hits: [] };
  const found = await findInMemory(app, { repository, revision, lanes, query });
  if (!found) return { status: "unavailable", hits: [] };

  const onDefaultBranch = goal.pull_request === null;
  const basis = indexBasis(providerFor(app, repository).store, memory, revision);
  const isBehind = onDefaultBranch && (await indexOf(app.db, repository.id))?.basis !== basis;
  await transact(app, async (tx) => {
    await lockGoal(tx, goal.id);
    await count(tx, at, found.hits);
    // What an outsider wrote to one agent can reach the next through its card.
    if (found.cards.some(({ trust, changed }) => trust === "outsider" && changed.length === 0))
      await updateGoal(tx, goal.id, { saw_outsider_text: true });
    const outdated = onDefaultBranch ? found.cards.filter(({ outdated }) => outdated) : [];
    for (const { id, changed } of outdated.sort((a, b) => a.id.localeCompare(b.id)))
      await setCardAside(tx, repository.id, id, "quarantined", SET_ASIDE.stale(String(changed[0])));
    if (isBehind || outdated.length > 0) await requestSync(tx, repository);
  });
  return { status: "searched", hits: found.hits.filter(({ verdict }) => verdict === "confirmed") };
}

/** Each hit counts once for a turn. A search that finds nothing is recorded too, since that is a zero and not a gap. */
async function count(tx: Tx, { goal, turn }: Recalling, hits: Hit[]): Promise<void> {
  const fresh = await addHits(tx, turn.id, hits);
  if (fresh.length === 0 && hits.length > 0) return;
  const confirmed = fresh.filter(({ verdict }) => verdict === "confirmed").length;
  await recordEvent(tx, {
    id: `memory_recalled:${turn.id}:${digest(fresh).slice(0, 16)}`,
    kind: "memory_recalled",
    subject: subjectOf(goal),
    goalId: goal.id,
    data: { turn: turn.id, retrieved: fresh.length, confirmed, stale: fresh.length - confirmed },
  });
}
