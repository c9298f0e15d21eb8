import { type Limit, limitsOf, saveLimit } from "../kernel/api-limits.ts";
import type { Store } from "../kernel/transaction.ts";
import { later, millisecondsBetween, SECOND } from "../platform/clock.ts";
import { classify, RateLimited } from "./errors.ts";

/** The share of a limit that background reads leave for people's commands, agents' turns and writes. */
const RESERVE = 0.2;

/** A process learns of a limit that another has met this much later, which is less than a call to GitHub takes. */
const REUSE_MS = 100;

type Resource = Limit["resource"];

/** What is left of each installation's rate limits, shared by all processes through the database. */
export class ApiBudget {
  readonly #store: Pick<Store, "db" | "clock">;
  readonly #recent = new Map<number, { limits: Promise<Limit[]>; at: Date }>();

  constructor(store: Pick<Store, "db" | "clock">) {
    this.#store = store;
  }

  /** Throws while GitHub would refuse the call: asking anyway prolongs a secondary limit. */
  admit(installationId: number, resource: Resource): Promise<void> {
    return this.#refuseWhile(installationId, (limit) => limit.exhausted && limit.resource === resource);
  }

  /** Throws while only the reserve is left. */
  admitBackground(installationId: number): Promise<void> {
    return this.#refuseWhile(installationId, () => true);
  }

  /** Writes only once a limit is nearly used up, so that ordinary calls cost no write. */
  async noteReply(installationId: number, resource: Resource, headers: Headers): Promise<void> {
    const [limit = 0, remaining = 0, reset = 0] = ["limit", "remaining", "reset"].map((name) =>
      Number(headers.get(`x-ratelimit-${name}`)),
    );
    if (!(limit > 0 && remaining < limit * RESERVE)) return;
    await this.#save({
      installation_id: installationId,
      resource,
      exhausted: remaining === 0,
      until: new Date(reset * SECOND),
    });
  }

  async noteFailure(installationId: number, resource: Resource, error: unknown): Promise<void> {
    const now = this.#store.clock();
    const failure = classify(error, now);
    if (failure.lasting || failure.waitMs === 0) return;
    await this.#save({
      installation_id: installationId,
      resource,
      exhausted: true,
      until: later(now, failure.waitMs),
    });
  }

  async #save(limit: Limit): Promise<void> {
    await saveLimit(this.#store.db, limit);
    this.#recent.delete(limit.installation_id);
  }

  #limitsOf(installationId: number, now: Date): Promise<Limit[]> {
    const recent = this.#recent.get(installationId);
    if (recent && Math.abs(millisecondsBetween(recent.at, now)) < REUSE_MS) return recent.limits;
    const limits = limitsOf(this.#store.db, installationId, now);
    this.#recent.set(installationId, { limits, at: now });
    return limits;
  }

  async #refuseWhile(installationId: number, applies: (limit: Limit) => boolean): Promise<void> {
    const now = this.#store.clock();
    const waits = (await this.#limitsOf(installationId, now))
      .filter((limit) => limit.until > now && applies(limit))
      .map(({ until }) => millisecondsBetween(now, until));
    if (waits.length > 0) throw new RateLimited(Math.max(...waits));
  }
}
