import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { SECOND } from "./clock.ts";

export const MAX_CONNECTIONS = 5000;
export const MAX_PIPELINED = 32;
export const MAX_HEADER_BYTES = 16 * 1024;
const HEADERS_TIMEOUT = 20 * SECOND;
/** As long as the runner allows for an upload. */
const REQUEST_TIMEOUT = 120 * SECOND;
/** Longer than load balancers keep an idle connection, so that it is never we who close one as it is reused. */
const KEEP_ALIVE = 75 * SECOND;

/**
 * An HTTP server on which no sender can hold more than its share. Node's own `maxConnections` turns newcomers away,
 * so idle sockets could lock everybody out; here they make room.
 */
export function limitedServer(serve: RequestListener): Server {
  /** Least recently used first, each with the answers that it is owed. */
  const connections = new Map<Socket, Set<ServerResponse>>();
  const server = createServer({
    keepAliveTimeout: KEEP_ALIVE,
    maxHeaderSize: MAX_HEADER_BYTES,
    headersTimeout: HEADERS_TIMEOUT,
    requestTimeout: REQUEST_TIMEOUT,
    connectionsCheckingInterval: SECOND,
  });

  function closeOldestIdle(): void {
    for (const [socket, owed] of connections) {
      const [first] = owed;
      if (first?.req.complete && !first.writableEnded) continue;
      connections.delete(socket);
      socket.destroy();
      return;
    }
  }

  server.on("connection", (socket: Socket) => {
    connections.set(socket, new Set());
    socket.once("close", () => connections.delete(socket));
    if (connections.size > MAX_CONNECTIONS) closeOldestIdle();
  });
  return server.on("request", (request, response) => {
    const owed = connections.get(request.socket);
    if (!owed || owed.size === MAX_PIPELINED) return void request.socket.destroy();
    // A proxy's connections are both the oldest and the busiest.
    connections.delete(request.socket);
    connections.set(request.socket, owed.add(response));
    response.on("close", () => owed.delete(response));
    serve(request, response);
  });
}

/** Holds back a pipelined request. Until its answer has the socket, it would never hear of the socket's end. */
export function inTurn(serve: RequestListener): RequestListener {
  return (request, response) => {
    if (response.socket) serve(request, response);
    else response.once("socket", () => process.nextTick(serve, request, response));
  };
}

export async function listen(server: Server, { host, port }: { host: string; port: number }): Promise<void> {
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Error(`Cannot listen on ${host}:${port} (${error.code}). Choose others with HOST and PORT.`);
  });
}
