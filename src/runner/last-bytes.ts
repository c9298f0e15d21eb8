import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";

/** At least the last `bytes` of a stream, once it has ended or was destroyed. */
export async function lastBytesOf(stream: Readable, bytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    while (chunks[0] && size - chunks[0].length >= bytes) size -= chunks.shift()?.length ?? 0;
  });
  await finished(stream).catch(() => {});
  return Buffer.concat(chunks).toString();
}
