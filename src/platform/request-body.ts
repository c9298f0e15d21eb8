import type { IncomingMessage } from "node:http";

/** Nothing past `limit` bytes. The rest is then read and thrown away, so that the sender gets an answer, not a reset. */
export function readBody(request: IncomingMessage, limit: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = Number(request.headers["content-length"]) > limit ? Number.POSITIVE_INFINITY : 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) return void chunks.push(chunk);
      chunks.length = 0;
      resolve(undefined);
    });
    // Most bodies come in one piece, which `concat` would copy.
    request.on("end", () => resolve(String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
    request.on("error", reject);
    if (size > limit) resolve(undefined);
  });
}
