import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { pino } from "pino";
import postgres from "postgres";
import { Probot, Server } from "probot";

// The usual way to build such an App, as `textbook.js serve` and `textbook.js worker`: stock Probot, one insert and one
// job for each delivery, and one read of the pull request for each job. Like Fixloop, it logs no line for a request.

const env = process.env as Record<string, string>;
const log = pino({ level: "warn" });
const options = {
  appId: Number(env.APP_ID),
  privateKey: Buffer.from(`${env.PRIVATE_KEY}`, "base64").toString(),
  secret: env.WEBHOOK_SECRET,
  baseUrl: `http://${env.GHE_HOST}/api/v3`,
  log,
};
const sql = postgres(`${env.DATABASE_URL}`, { max: 10 });
const connection = new Redis(`${env.REDIS_URL}`, { maxRetriesPerRequest: null });
const queueName = `${env.TEXTBOOK_QUEUE}`;

async function serve() {
  const queue = new Queue(queueName, { connection, defaultJobOptions: { attempts: 3, removeOnComplete: true } });
  const server = new Server({ Probot: Probot.defaults(options), host: "127.0.0.1", port: Number(env.PORT), log });
  await server.load((app) => {
    const events = [
      "pull_request",
      "pull_request_review",
      "pull_request_review_thread",
      "check_run",
      "check_suite",
    ] as const;
    app.on([...events], async (context) => {
      const { id, name } = context;
      const payload: any = context.payload;
      const { number } = payload.pull_request ?? payload[name].pull_requests[0];
      await sql`insert into textbook.deliveries (id, event, payload) values (${id}, ${name}, ${sql.json(payload)})
        on conflict do nothing`;
      await queue.add(name, { installation: payload.installation.id, ...context.repo(), number }, { jobId: id });
    });
  });
  await server.start();
  console.log(`http://127.0.0.1:${env.PORT}/api/github/webhooks`);
}

async function work() {
  const probot = new Probot(options);
  const clients = new Map<number, ReturnType<Probot["auth"]>>();
  async function readPullRequest({ data: { installation, owner, repo, number } }: any) {
    const client = clients.get(installation) ?? probot.auth(installation);
    clients.set(installation, client);
    const { data: pull } = await (await client).rest.pulls.get({ owner, repo, pull_number: number });
    await sql`
      insert into textbook.pulls values (${pull.base.repo.id}, ${number}, ${pull.state}, ${pull.head.sha}, ${pull.updated_at})
      on conflict (repository_id, number) do update
      set state = excluded.state, head = excluded.head, updated_at = excluded.updated_at
      where pulls.updated_at < excluded.updated_at`;
  }
  await new Worker(queueName, readPullRequest, { connection, concurrency: 20 }).waitUntilReady();
  console.log("Working.");
}

await (process.argv[2] === "worker" ? work() : serve());
