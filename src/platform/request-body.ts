import type { IncomingMessage } from "node:http";

/** Pieces are joined as they come, or a body sent byte by byte would cost a hundred times its size. */
const MOST_PIECES = 256;

/** Nothing past `limit` bytes. The rest is then read and thrown away, so that the sender gets an answer, not a reset. */
export function readBody(request: IncomingMessage, limit: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let joined = 0;
    let size = Number(request.headers["content-length"]) > limit ? Number.POSITIVE_INFINITY : 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) {
        chunks.length = 0;
        resolve(undefined);
      } else if (chunks.push(chunk) - joined === MOST_PIECES)
        joined = chunks.push(Buffer.concat(chunks.splice(joined)));
    });
    // Most bodies come in one piece, which `concat` would copy.
    request.on("end", () => resolve(String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
    request.on("error", reject);
    if (size > limit) resolve(undefined);
  });
}
