import type { Queue } from "bullmq";

export const QUEUE_NAMES = [
  "commands",
  "lifecycle",
  "reviewers",
  "rollout",
  "backlog",
  "config",
  "dispatch",
  "effects",
  "memory",
  "metrics",
  "boards",
  "sweep",
] as const;

export type QueueName = (typeof QUEUE_NAMES)[number];

export type JobCounts = { queue: QueueName } & Record<"waiting" | "active" | "delayed", number>;

/** Wake-ups for workers. A job carries only its subject: what is to be done is in the database. */
export interface Queues {
  /**
   * Has the subject handled at least once from now on, or after the delay. Waiting wakes coalesce. Of a subject's
   * delayed wakes only the earliest is kept, so its handler must ask again for whatever is due later.
   * Never await this inside a transaction.
   */
  wake(queue: QueueName, subject: string, delayMs?: number): Promise<void>;
  /** Handles subjects in parallel, and each subject serially. A handler that throws is logged and not retried. */
  work(queue: QueueName, handle: (subject: string) => Promise<void>, concurrency: number): void;
  /** Wakes the subject about once in each interval, starting now, however many processes ask for it. */
  every(queue: QueueName, subject: string, intervalMs: number): Promise<void>;
  /** Rejects, quickly, unless wakes can be stored. */
  ping(): Promise<void>;
  counts(): Promise<JobCounts[]>;
  /** BullMQ's own queues, only for looking at. */
  inspect(): Queue[];
}
