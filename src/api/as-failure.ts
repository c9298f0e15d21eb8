import { HTTPException } from "hono/http-exception";
import type { Log } from "../platform/log.ts";
import { TurnError } from "../workflows/turns/errors.ts";
import { failure } from "./http.ts";
import { OverQuota } from "./quotas.ts";

const STATUS = {
  forbidden: 403,
  unknown_turn: 404,
  unknown_issue: 404,
  lease_lost: 409,
  cannot_start: 409,
  too_large: 413,
  invalid_result: 422,
} as const;

const IN_A_SECOND = { "retry-after": "1" };

/** What the caller may be told of an error. An unforeseen one goes to the log, and its text nowhere else. */
export function asFailure(err: unknown, log: Log, route: string): HTTPException {
  if (err instanceof HTTPException) return err;
  if (err instanceof TurnError) return failure(STATUS[err.code], err.code, err.message);
  if (err instanceof OverQuota) return failure(429, "over_quota", err.message, IN_A_SECOND);
  log.error({ err, route }, "Request failed");
  return failure(503, "unavailable", "Fixloop could not finish the request. Send it again.");
}
