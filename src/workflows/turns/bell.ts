/** Rung whenever a task becomes claimable, in any process. Long polls wait on it. */
export class TaskBell {
  readonly #waiters = new Set<() => void>();
  #rings = 0;
  #closed = false;

  get closed(): boolean {
    return this.#closed;
  }

  get rings(): number {
    return this.#rings;
  }

  ring(): void {
    this.#rings++;
    for (const wake of this.#waiters) wake();
  }

  /** Ends all long polls, for a shutdown. */
  close(): void {
    this.#closed = true;
    this.ring();
  }

  /** Returns at once if it has rung since `heard`, so that no ring falls between a look and the wait. */
  wait(heard: number, timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (this.#rings !== heard || this.#closed || signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", wake);
        this.#waiters.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, timeoutMs);
      signal.addEventListener("abort", wake);
      this.#waiters.add(wake);
    });
  }
}
