import { z } from "zod";
import { ChatError, rateLimited, unanswered } from "../errors.ts";

const RATE_LIMITS = [99991400, 230020, 11232, 11233, 1254112, 1254290];
/** Internal errors, "the message is being sent", and a Base that is busy or has seen this request before. */
const PASSING = [2200, 230049, 1254002, 1254036, 1254291, 1254607, 1254608, 1255001, 1255002, 1255040];
const TOKEN_EXPIRED = 99991663;

const NO_SUCH_BASE = "there is no Base with that app_token";
const NOT_ALLOWED = "add the app to the Base, with the right to manage it";
const ADVICE: Record<number, string> = {
  91402: NO_SUCH_BASE,
  91403: NOT_ALLOWED,
  1254003: NO_SUCH_BASE,
  1254040: NO_SUCH_BASE,
  1254103: "the table is full; see `fixloop base orphans`",
  1254302: NOT_ALLOWED,
  1254304: NOT_ALLOWED,
  99991672: "the app lacks a scope",
};

const Coded = z.object({ code: z.number() });
const HttpFailure = z.object({
  response: z.object({ status: z.number(), headers: z.looseObject({}), data: z.unknown().optional() }),
});

/** Lark refuses with a code, under HTTP 200 or not. Its own words may quote ids, so they are left out. */
export function refusedWith(code: number, waitSeconds?: unknown): ChatError {
  if (RATE_LIMITS.includes(code)) return rateLimited("Lark", waitSeconds);
  const status = PASSING.includes(code) ? 503 : code === TOKEN_EXPIRED ? 401 : 400;
  return new ChatError(status, `Lark answered with error code ${code}${code in ADVICE ? `: ${ADVICE[code]}` : ""}`);
}

export function larkError(error: unknown): ChatError {
  if (error instanceof ChatError) return error;
  const response = HttpFailure.safeParse(error).data?.response;
  if (!response) {
    // The SDK tells why it got no token only in words.
    const code = /^Error: failed to get tenant_access_token, code: (\d+)/.exec(String(error))?.[1];
    return code ? refusedWith(Number(code)) : unanswered("Lark");
  }
  const waitSeconds = response.headers["x-ogw-ratelimit-reset"];
  if (response.status === 429) return rateLimited("Lark", waitSeconds);
  const code = Coded.safeParse(response.data).data?.code;
  return code && response.status < 500 ? refusedWith(code, waitSeconds) : unanswered("Lark", response.status);
}
