import { once } from "node:events";
import { connect } from "node:net";

export const head = (line: string, headers: Record<string, string | number> = {}) =>
  `${line} HTTP/1.1\r\n${Object.entries({ host: "localhost", ...headers })
    .map((header) => `${header.join(": ")}\r\n`)
    .join("")}\r\n`;

/** A connection on which a test sends what no HTTP client would: half a request, or many at once. */
export async function rawConnection(url: string, ...parts: (string | Buffer)[]) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  const connection = { socket, heard: "", closed: false };
  socket.on("data", (chunk) => {
    connection.heard += chunk;
  });
  socket.on("error", () => {}).on("close", () => Object.assign(connection, { closed: true }));
  await once(socket, "connect");
  for (const part of parts) socket.write(part);
  return connection;
}
export type RawConnection = Awaited<ReturnType<typeof rawConnection>>;

/** In batches, which the queue of a listening socket can hold. */
export async function rawConnections(url: string, count: number, ...parts: (string | Buffer)[]) {
  const all: RawConnection[] = [];
  while (all.length < count) {
    const length = Math.min(100, count - all.length);
    all.push(...(await Promise.all(Array.from({ length }, () => rawConnection(url, ...parts)))));
  }
  return all;
}

export const hearing = (connections: RawConnection[], text: string) =>
  connections.filter(({ heard }) => heard.includes(text));

export function hangUp(connections: RawConnection[]) {
  for (const { socket } of connections) socket.destroy();
}
