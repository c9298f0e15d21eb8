import type { IncomingMessage } from "node:http";

/** A body is held whole before its signature can be checked, so anybody could fill the memory with unfinished ones. */
export const MAX_ARRIVING_BYTES = 128 * 1024 * 1024;
/** Small pieces are joined as they come, or a body sent byte by byte would cost a hundred times its size. */
const SMALL_PIECE = 256;
const FEW_PIECES = 32;

/** The bytes that each unfinished body holds. They share the process's memory, whichever server they came to. */
const arriving = new Map<IncomingMessage, number>();
let arrivingBytes = 0;

/** Nothing past `limit` bytes. The rest is then read and thrown away, so that the sender gets an answer, not a reset. */
export function readBody(request: IncomingMessage, limit: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = Number(request.headers["content-length"]) > limit ? Number.POSITIVE_INFINITY : 0;
    const letGo = (): void => {
      chunks.length = 0;
      release(request);
    };
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) {
        letGo();
        return resolve(undefined);
      }
      if (chunks.push(chunk) > FEW_PIECES + size / SMALL_PIECE) chunks.push(Buffer.concat(chunks.splice(0)));
      hold(request, size);
    });
    request.on("end", () => {
      // Most bodies come in one piece, which `concat` would copy.
      resolve(String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
      letGo();
    });
    request.on("error", (error) => {
      reject(error);
      letGo();
    });
    if (size > limit) resolve(undefined);
  });
}

/** Past the common limit the largest body is cut off, as nearly every real one is small. */
function hold(request: IncomingMessage, bytes: number): void {
  arrivingBytes += bytes - (arriving.get(request) ?? 0);
  arriving.set(request, bytes);
  if (arrivingBytes <= MAX_ARRIVING_BYTES) return;
  const [largest] = [...arriving].reduce((one, other) => (other[1] > one[1] ? other : one));
  release(largest);
  largest.destroy(new Error("Too much was arriving at once"));
}

function release(request: IncomingMessage): void {
  arrivingBytes -= arriving.get(request) ?? 0;
  arriving.delete(request);
}
