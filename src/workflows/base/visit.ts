import { randomUUID } from "node:crypto";
import type { Base } from "../../chat/base.ts";
import { ChatError } from "../../chat/errors.ts";
import { moveBaseLease, type Place, takeBaseLease } from "../../kernel/base-rows.ts";
import { later, MINUTE, SECOND } from "../../platform/clock.ts";
import type { Attempt } from "../../protocol/base.ts";
import type { App } from "../app.ts";
import { type Sheet, sheetsFor } from "./sheets.ts";

/** Longer than a write can take, with the call for its token. */
const LEASE_MS = MINUTE;
const BUSY_SECONDS = 2;

export interface Visit {
  app: App;
  base: Base;
  sheet: Sheet;
  place: Place;
  /** Comes before writing to Lark, and fails if another process has taken over. */
  renew(): Promise<void>;
}

/** Works on each table in turn, alone among all processes. What Lark refuses for one table does not hold up the rest. */
export async function visitTables(app: App, base: Base, work: (visit: Visit) => Promise<void>): Promise<Attempt> {
  const lease = { base: base.id, holder: randomUUID() };
  const holdFor = (ms: number): Promise<boolean> => moveBaseLease(app.db, { ...lease, until: later(app.clock(), ms) });
  const { holder } = await takeBaseLease(app.db, { ...lease, until: later(app.clock(), LEASE_MS) }, app.clock());
  if (holder !== lease.holder) return { problems: [], againInSeconds: BUSY_SECONDS };

  async function renew(): Promise<void> {
    if (!(await holdFor(LEASE_MS))) throw new ChatError(409, "Another sync has taken over");
  }

  const attempt: Attempt = { problems: [], againInSeconds: null };
  try {
    for (const sheet of await sheetsFor(app, base)) {
      await work({ app, base, sheet, place: { base: base.id, table_name: sheet.name }, renew }).catch((error) => {
        if (!(error instanceof ChatError)) throw error;
        if (error.status === 429) attempt.againInSeconds = Number(error.response.headers["retry-after"]);
        else attempt.problems.push(`${sheet.name}: ${error.message}.`);
      });
      if (attempt.againInSeconds !== null) break;
    }
    return attempt;
  } finally {
    // Kept through a rate limit, so that no other process calls either.
    await holdFor((attempt.againInSeconds ?? 0) * SECOND);
  }
}
