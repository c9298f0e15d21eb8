import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

/** Passes requests to the servers that are up, in turn, and notes each comment whose webhook they acknowledge. */
export async function startBalancer(port: number, servers: () => string[]) {
  const acknowledged = new Set<number>();
  const agent = new Agent({ keepAlive: true });
  let turn = 0;

  async function forward(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method, url, headers } = incoming;
    const left = new AbortController();
    outgoing.on("close", () => outgoing.writableFinished || left.abort());
    const body = await buffer(incoming);
    const up = servers();
    if (up.length === 0) return void outgoing.writeHead(503).end();
    const call = request(`${up[turn++ % up.length]}${url}`, { method, headers, agent, signal: left.signal });
    call.on("error", () => outgoing.destroy());
    const [reply] = await once(call.end(body), "response");
    if (headers["x-github-event"] === "issue_comment" && reply.statusCode < 300) {
      acknowledged.add(JSON.parse(body.toString()).comment.id);
    }
    await pipeline(reply, outgoing.writeHead(reply.statusCode, reply.headers));
  }

  const server = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    forward(incoming, outgoing).catch(() => outgoing.destroy());
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    acknowledged,
    close(): void {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}
