import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Person } from "../../src/simulator/person.ts";
import { APP, type LoggedRequest } from "./checker/evidence.ts";

/** How long any one step may take before its goal counts as stranded. */
export const PATIENCE_MS = 180_000;
const TICK_MS = 100;

/** The simulated GitHub from outside. One reader follows its log, so that nothing else has to poll. */
export class Simulator {
  /** How often each fault that was added has applied. */
  strikes = { requests: [] as number[], deliveries: [] as number[] };
  /** How many of the App's requests got each status. */
  readonly statuses = new Map<number, number>();
  readonly #url: string;
  readonly #signal: AbortSignal;
  readonly #writes = new Map<string, number>();
  readonly #ticks = new EventEmitter();

  constructor(url: string, signal: AbortSignal) {
    this.#url = url;
    this.#signal = signal;
  }

  person(login: string): Person {
    this.#signal.throwIfAborted();
    return new Person(this.#url, login);
  }

  readonly get = (path: string): Promise<any> => this.person("maintainer").api("GET", path);

  async control(method: string, path: string, body?: object): Promise<any> {
    this.#signal.throwIfAborted();
    const response = await fetch(`${this.#url}/_sim${path}`, { method, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} /_sim${path} answered ${response.status}: ${text}`);
    return text && JSON.parse(text);
  }

  /** A number that grows whenever the App writes to the repository. */
  writesTo(repository: string): number {
    return this.#writes.get(repository) ?? 0;
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#signal });
  }

  /** Until the condition holds or the time is up. Gives whether it held. */
  async until(condition: () => boolean, ms = Infinity): Promise<boolean> {
    for (const deadline = Date.now() + ms; !condition(); await once(this.#ticks, "tick", { signal: this.#signal })) {
      if (Date.now() > deadline) return false;
    }
    return true;
  }

  /** Runs until the run is over. */
  async follow(): Promise<never> {
    // The log has a request before its answer, so each stretch is read once more, a tick later.
    for (let [from, next] = [0, 0]; ; await this.pause(TICK_MS)) {
      const requests: LoggedRequest[] = await this.control("GET", `/requests?from=${from}`);
      requests.forEach((request, index) => {
        if (request.actor === APP) this.#note(request, from + index >= next);
      });
      [from, next] = [next, from + requests.length];
      this.strikes = await this.control("GET", "/faults");
      this.#ticks.emit("tick");
    }
  }

  #note({ method, path, status }: LoggedRequest, isNew: boolean): void {
    if (!isNew) this.statuses.set(status, (this.statuses.get(status) ?? 0) + 1);
    const repository = /^\/api\/v3\/repos\/([^/]+\/[^/]+)/.exec(path)?.[1];
    if (isNew && repository && method !== "GET") this.#writes.set(repository, this.writesTo(repository) + 1);
  }
}
