import type { CardContent, CardState, Hit, Lane, Lesson, ProviderName, Surface } from "../../protocol/memory.ts";
import type { AgentResult } from "../../protocol/result.ts";
import type { Trust } from "../../protocol/turn.ts";

export interface MemoryTables {
  preferences: {
    repository_id: number;
    id: string;
    surface: Surface;
    text: string;
    /** The window that `text` spells, where the surface is `hours`. */
    hours: { timeZone: string; days: readonly number[]; from: number; to: number } | null;
    /** The issue or pull request on which it was given. */
    number: number;
    given_by: string;
    created_at: Date;
  };
  /** What a patch would add to its goal's card. Deleted when the goal ends. */
  card_drafts: {
    proposal_id: string;
    goal_id: string;
    /** Null if the text was not fit to keep. */
    lesson: Partial<Lesson> | null;
  };
  cards: {
    repository_id: number;
    /** From the digest of `content`. */
    id: string;
    goal_id: string | null;
    issue: number;
    pull_request: number;
    state: CardState;
    /** Why it is not active. */
    reason: string | null;
    content: CardContent;
    /** `outsider` if the agent that wrote it had read a non-writer's text. */
    trust: Trust;
    created_at: Date;
  };
  /** How a repository's last sync went. */
  memory_indexes: {
    repository_id: number;
    provider: ProviderName;
    /** Digest of all that decided what to index. Null after a failure. */
    basis: string | null;
    /** Where the resources were read, and how many there were. */
    revision: string | null;
    files: number;
    error: string | null;
    synced_at: Date;
  };
  /** What a provider has been given. A hit that is not here is not ours. */
  memory_entries: {
    repository_id: number;
    store: string;
    id: string;
    lane: Lane;
    /** A resource's file, and the id of its content. */
    path: string | null;
    blob: string | null;
    /** False while the write's fate is unknown. */
    stored: boolean;
  };
  /** The built-in provider's index. */
  memory_words: { repository_id: number; lane: Lane; id: string; words: string };
  /** What a turn has been given or spared, so that each counts once. */
  memory_hits: {
    turn_id: string;
    id: string;
    verdict: Hit["verdict"];
    outcome: NonNullable<AgentResult["memory"]>[number]["outcome"] | null;
  };
}
