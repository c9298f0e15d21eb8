import { randomUUID } from "node:crypto";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { type Processes, withProcesses } from "../processes.ts";
import { freePort, type Stage, script } from "./stage.ts";

const TABLES = [
  "create schema textbook",
  `create table textbook.deliveries (
    id text primary key, event text not null, payload jsonb not null, received_at timestamptz not null default now())`,
  `create table textbook.pulls (
    repository_id bigint, number integer, state text, head text, updated_at text, primary key (repository_id, number))`,
];

export interface Textbook {
  url: string;
  queue: Queue;
  startWorker(): Promise<unknown>;
}

/** Runs the textbook App on the stage's own Postgres and Redis, and leaves nothing of it in either. */
export async function withTextbook<Result>(
  { env, query }: Stage,
  work: (textbook: Textbook, processes: Processes) => Promise<Result>,
): Promise<Result> {
  const own = { ...env, PORT: String(await freePort()), TEXTBOOK_QUEUE: `textbook-${randomUUID()}` };
  const connection = new Redis(`${env.REDIS_URL}`);
  const queue = new Queue(own.TEXTBOOK_QUEUE, { connection });
  try {
    for (const statement of TABLES) await query(statement);
    return await withProcesses(async (processes) => {
      const { greeting: url } = await processes.start([script("textbook"), "serve"], own);
      return work({ url, queue, startWorker: () => processes.start([script("textbook"), "worker"], own) }, processes);
    });
  } finally {
    await query("drop schema textbook cascade");
    await queue.obliterate({ force: true });
    await queue.close();
    connection.disconnect();
  }
}
