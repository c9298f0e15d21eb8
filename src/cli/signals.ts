import { once } from "node:events";

/** Aborts at the first Ctrl-C or SIGTERM. A second one of the same kind ends the process at once. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const stop = (): void => {
      stopping.abort();
      // Not at once. While git runs execa listens too, and kills this process if it finds itself the only listener.
      setImmediate(() => process.off(signal, stop));
    };
    process.on(signal, stop);
  }
  return stopping.signal;
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}
