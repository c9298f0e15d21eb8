import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type BackendFactory,
  type IQueueBackend,
  type Job,
  Queue,
  type QueueOptions,
  type WorkerOptions,
} from "bullmq";
import type { Log } from "../log.ts";
import { PatientWorker, RETRY_MS } from "./patient-worker.ts";
import { type JobCounts, QUEUE_NAMES, type QueueName, type Queues } from "./queues.ts";

/** What differs between BullMQ on Redis and on Postgres. */
export interface QueueBackend<Connection> {
  create: BackendFactory<IQueueBackend, Connection>;
  producer: QueueOptions<Connection>;
  worker: WorkerOptions<Connection>;
  ping(): Promise<unknown>;
  onError(error: unknown): void;
}

/** Only a `run` reaches the handler. A `timer` (delayed wake) or `tick` (schedule) adds one, so runs never overlap. */
type JobKind = "run" | "timer" | "tick";
type WakeQueue<Connection> = Queue<string, void, JobKind, string, void, JobKind, IQueueBackend, Connection>;

/** Less than the ten seconds after which Docker kills a stopping container. */
const CLOSE_GRACE_MS = 8000;

export class BullQueues<Connection> implements Queues {
  readonly #backend: QueueBackend<Connection>;
  readonly #log: Log;
  readonly #queues: Record<QueueName, WakeQueue<Connection>>;
  readonly #workers: PatientWorker<JobKind, Connection>[] = [];
  readonly #schedules: NodeJS.Timeout[] = [];
  #closed = false;

  constructor(backend: QueueBackend<Connection>, log: Log) {
    this.#backend = backend;
    this.#log = log;
    const options = {
      ...backend.producer,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      // Nothing reads BullMQ's event history.
      streams: { events: { maxLen: 10 } },
    };
    const open = (name: QueueName): WakeQueue<Connection> => new Queue(name, options, backend.create);
    const entries = QUEUE_NAMES.map((name) => [name, open(name).on("error", backend.onError)]);
    this.#queues = Object.fromEntries(entries);
  }

  async ready(): Promise<void> {
    await Promise.all(Object.values(this.#queues).map((queue) => queue.waitUntilReady()));
  }

  async wake(queue: QueueName, subject: string, delayMs = 0): Promise<void> {
    // BullMQ's Postgres backend would leave the call pending for ever.
    if (this.#closed) throw new Error("The queues are closed");
    if (delayMs > 0) return this.#setTimer(queue, subject, Math.ceil(delayMs));
    await this.#queues[queue].add("run", subject, { deduplication: { id: `run-${subject}`, keepLastIfActive: true } });
  }

  work(queue: QueueName, handle: (subject: string) => Promise<void>, concurrency: number): void {
    const process = async (job: Job<string, void, JobKind>): Promise<void> => {
      try {
        if (job.name === "run") return await handle(job.data);
        // Step aside first, or the timer that the handler sets next could be taken for a duplicate of this one.
        if (job.name === "timer") await job.removeDeduplicationKey();
        await this.wake(queue, job.data);
      } catch (err) {
        // Caught here, since BullMQ would store the error's text in the queue.
        this.#log.error({ err, queue, subject: job.data }, "A job failed");
      }
    };
    const options = {
      ...this.#backend.worker,
      concurrency,
      runRetryDelay: RETRY_MS,
      // A job past this limit is failed unhandled, along with the wakes that were merged into it.
      maxStalledCount: 2 ** 31 - 1,
    };
    this.#workers.push(
      new PatientWorker(queue, process, options, this.#backend.create).on("error", this.#backend.onError),
    );
  }

  /** Every process ticks and the queue admits one tick an interval, so there is no stored schedule to lose. */
  async every(queue: QueueName, subject: string, intervalMs: number): Promise<void> {
    const id = `tick-${encodeURIComponent(subject)}`;
    // The job id stops ticks piling up while no worker runs. The tenth off allows for timers' jitter.
    const options = { jobId: id, deduplication: { id, ttl: Math.ceil(intervalMs * 0.9) } };
    const tick = (): Promise<unknown> => this.#queues[queue].add("tick", subject, options).catch(this.#backend.onError);
    this.#schedules.push(setInterval(() => void tick(), intervalMs));
    await tick();
  }

  async ping(): Promise<void> {
    await this.#backend.ping();
  }

  counts(): Promise<JobCounts[]> {
    return Promise.all(
      QUEUE_NAMES.map(async (queue) => {
        const counts = await this.#queues[queue].getJobCounts("waiting", "active", "delayed");
        const { waiting = 0, active = 0, delayed = 0 } = counts;
        return { queue, waiting, active, delayed };
      }),
    );
  }

  inspect(): Queue[] {
    // Their types differ from the default only in the backend.
    return Object.values(this.#queues) as unknown as Queue[];
  }

  async close(): Promise<void> {
    for (const schedule of this.#schedules) clearInterval(schedule);
    const grace = new AbortController();
    await Promise.race([
      Promise.all(this.#workers.map((worker) => worker.drain())).catch(this.#backend.onError),
      sleep(CLOSE_GRACE_MS, undefined, grace).then(() => this.#log.warn("Closing with jobs unfinished")),
    ]).finally(() => grace.abort());
    await Promise.all(this.#workers.map((worker) => worker.close(true)));
    this.#closed = true;
    await Promise.all(Object.values(this.#queues).map((queue) => queue.close()));
  }

  /** Keeps one timer a subject. A rival is removed only by id and only if later, so racing callers keep the earliest. */
  async #setTimer(name: QueueName, subject: string, delay: number): Promise<void> {
    const queue = this.#queues[name];
    const timestamp = Date.now();
    const jobId = randomUUID();
    for (;;) {
      const { id = jobId } = await queue.add("timer", subject, {
        jobId,
        timestamp,
        delay,
        deduplication: { id: `timer-${subject}` },
      });
      if (id === jobId) return;
      const rival = await queue.getJob(id);
      if (!rival) continue;
      if (rival.timestamp + (rival.opts.delay ?? 0) <= timestamp + delay) return;
      // A rival that cannot be removed is firing, so this earlier one is due too.
      if (!(await queue.remove(id)) && (await rival.isActive())) return this.wake(name, subject);
    }
  }
}
