import type { RepositoryRef } from "../github/client.ts";
import type { Command } from "../policy/commands/parse.ts";
import type { CheckHint } from "../policy/lifecycle/check-hints.ts";

/** Starts the inbox key of news about an installation. */
export const INSTALLATION_KEY = "installation:";

/** A webhook as the inbox keeps it: ids and states, and none of anybody's text. Our own notes have no fields. */
export interface Delivery {
  event?: string;
  action?: string;
  installationId?: number;
  repository?: Omit<RepositoryRef, "installation_id">;
  number?: number;
  state?: string;
  merged?: boolean;
  revision?: string;
  branch?: string;
  updatedAt?: string;
  check?: CheckHint;
  /** Those that were added to an installation, or removed from it. */
  repositoryIds?: number[];
  order?: Order;
  /** A comment with no command, by whoever opened the issue. */
  reporterReply?: { commentId: number; at: string };
  changesConfig?: true;
}

/** Commands as somebody gave them, before we know whether they may. */
export interface Order {
  /** The same for every delivery of this comment, label or chat message. */
  id: string;
  by: string;
  at: string;
  /** Digest of the issue's text as the commander saw it. */
  issueText?: string;
  /** Given through the API or the dashboard, where it is answered too. */
  direct?: true;
  /** The label and a direct order have neither of these two. */
  commentId?: number;
  chat?: { provider: string; channel: string; replyTo: string };
  commands: Command[];
  /** The guidance was left out of `commands`, and is read from GitHub once its author is known to be a writer. */
  hasGuidance: boolean;
}

export function repositoryOf({ repository, installationId }: Delivery): RepositoryRef | undefined {
  return repository && installationId ? { ...repository, installation_id: installationId } : undefined;
}
