import { constants, openSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { lastBytesOf } from "../last-bytes.ts";
import { runUtility } from "../utility.ts";

const KEPT_BYTES = 64 * 1024;
const DRAIN_MS = 500;

export interface Output {
  /** The end to write to. The caller closes it. */
  descriptor: number;
  /** Stops reading, soon even if a stray still holds the pipe, and gives the last of what was written. */
  close(): Promise<string>;
}

/** A real pipe. Node's own "pipes" are sockets, on which a script's `echo > /dev/stderr` fails. */
export async function openOutput(scratchPath: string): Promise<Output> {
  await runUtility("mkfifo", scratchPath);
  const pipe = new Socket({ fd: openSync(scratchPath, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  const descriptor = openSync(scratchPath, constants.O_WRONLY);
  unlinkSync(scratchPath);
  const written = lastBytesOf(pipe, KEPT_BYTES);
  return {
    descriptor,
    close(): Promise<string> {
      const timer = setTimeout(() => pipe.destroy(), DRAIN_MS);
      return written.finally(() => clearTimeout(timer));
    },
  };
}
