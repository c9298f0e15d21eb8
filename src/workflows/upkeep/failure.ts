import { ZodError } from "zod";
import { GitError } from "../../git/git-error.ts";
import { classify, statusOf } from "../../github/errors.ts";
import { failuresOf, type NewFailure, saveFailure } from "../../kernel/failures.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { MemoryError } from "../../memory/provider.ts";
import { DatabaseError } from "../../platform/storage/database-error.ts";
import { afterFailure, type Cause, type Plan } from "../../policy/parking.ts";

export type Work = Pick<NewFailure, "kind" | "key" | "queue" | "repository_id" | "number">;

export interface Diagnosis {
  cause: Cause;
  /** Safe to store and to show: an unforeseen error's own message could quote anything, and is only logged. */
  text: string;
}

const LONGEST_TEXT = 500;
/** Octokit leaves a timeout unwrapped, and GraphQL reports its own troubles with status 200. */
const OUTAGES = ["TimeoutError", "AbortError", "GraphqlResponseError"];

export function diagnose(error: unknown, now: Date): Diagnosis {
  const failure = classify(error, now);
  if (failure.lasting) return { cause: "refusal", text: failure.message.slice(0, LONGEST_TEXT) };
  if (error instanceof DatabaseError) {
    const text = `A database statement failed (${error.code ?? "no answer"}).`;
    return { cause: error.isOutage ? "outage" : "fault", text };
  }
  if (error instanceof MemoryError) return { cause: "outage", text: error.message.slice(0, LONGEST_TEXT) };
  const status = statusOf(error);
  if (error instanceof GitError) return { cause: error.isOutage || status ? "outage" : "fault", text: error.message };
  if (status) return { cause: "outage", text: `A request failed with HTTP ${status}, or got no answer.` };
  const name = error instanceof Error ? error.name : "Error";
  if (OUTAGES.includes(name) || isNoReply(error)) return { cause: "outage", text: "A request got no usable answer." };
  return { cause: "fault", text: `An unexpected ${name}. The server's log has the cause.` };
}

/** Such as a proxy's page, or a body that was cut short. A reply with a wrong field would be wrong again. */
function isNoReply(error: unknown): boolean {
  return (
    error instanceof ZodError && error.issues.every(({ code, path }) => code === "invalid_type" && path.length === 0)
  );
}

/** Counts a failed try, and parks the work if that was one too many. */
export async function countFailure(tx: Tx, work: Work, { cause, text }: Diagnosis): Promise<Plan> {
  const [before = { tries: 0, faults: 0 }] = await failuresOf(tx.db, work.kind, [work.key]);
  const plan = afterFailure(before, cause, tx.now, tx.timers.retryMs);
  const { tries, faults, parked, retryAt } = plan;
  await saveFailure(tx.db, {
    ...work,
    tries,
    faults,
    error: text,
    parked_at: parked ? tx.now : null,
    retry_at: retryAt,
  });
  return plan;
}
