import { randomUUID } from "node:crypto";
import { connect } from "node:net";

const CONNECTIONS = 64;

export interface Webhook {
  event: string;
  signature: string;
  body: Buffer;
}

export interface Load {
  count: number;
  /** Deliveries a second. Without it, each connection sends its next as soon as it has an answer. */
  rate?: number;
  /** Ends the load before its count. */
  signal?: AbortSignal;
}

/**
 * Sends the webhooks in a cycle, each time under a new id, and fails unless all are accepted. It shares the cores with
 * what it measures, so it writes ready-made bytes to plain sockets.
 */
export async function deliver(url: string, webhooks: Webhook[], { count, rate, signal }: Load): Promise<void> {
  const { hostname, port, host, pathname } = new URL(url);
  const started = performance.now();
  let taken = 0;

  const connection = () =>
    new Promise<void>((resolve, reject) => {
      const socket = connect({ host: hostname, port: Number(port), noDelay: true }, next);
      let reply = "";

      function send({ event, signature, body }: Webhook) {
        socket.cork();
        socket.write(
          `POST ${pathname} HTTP/1.1\r\nHost: ${host}\r\nContent-Type: application/json\r\n` +
            `Content-Length: ${body.length}\r\nX-GitHub-Event: ${event}\r\nX-GitHub-Delivery: ${randomUUID()}\r\n` +
            `X-Hub-Signature-256: sha256=${signature}\r\n\r\n`,
          "latin1",
        );
        socket.write(body);
        socket.uncork();
      }

      function next() {
        if (taken >= count || signal?.aborted) return void socket.end(resolve);
        const index = taken++;
        const webhook = webhooks[index % webhooks.length] as Webhook;
        if (rate) setTimeout(send, Math.max(0, started + (1000 * index) / rate - performance.now()), webhook);
        else send(webhook);
      }

      socket.on("data", (chunk: Buffer) => {
        reply += chunk.toString("latin1");
        if (!isComplete(reply)) return;
        if (!reply.startsWith("HTTP/1.1 20")) socket.destroy(new Error(`${url} answered ${reply}`));
        reply = "";
        if (!socket.destroyed) next();
      });
      socket.on("error", reject).on("close", () => reject(new Error(`${url} closed a connection`)));
    });
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
}

function isComplete(reply: string) {
  const headEnd = reply.indexOf("\r\n\r\n");
  if (headEnd < 0) return false;
  const [, length] = /^content-length: (\d+)/im.exec(reply) ?? [];
  return length ? reply.length >= headEnd + 4 + Number(length) : reply.endsWith("\r\n0\r\n\r\n");
}
