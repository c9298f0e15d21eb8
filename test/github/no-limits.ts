import type { Budget } from "../../src/github/client.ts";

const allow = async () => {};

/** For a client that has no database behind it. */
export const NO_LIMITS: Budget = { admit: allow, admitBackground: allow, noteReply: allow, noteFailure: allow };
