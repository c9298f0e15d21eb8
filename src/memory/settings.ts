import { z } from "zod";
import { SECOND } from "../platform/clock.ts";
import { HttpUrl } from "../platform/settings.ts";
import { describeProblems } from "../protocol/fields.ts";

export interface OpenVikingServer {
  url: string;
  key?: string;
}

export interface MemorySettings {
  /** How long one recall may take. */
  recallMs: number;
  /** The server for a repository, if the operator lets its text go there. */
  serverFor(repositoryFullName: string): OpenVikingServer | undefined;
  secrets: string[];
}

const SECONDS = "Expected a number of seconds from 0.1 to 20";

// No message here may quote its input.
const Variables = z
  .object({
    FIXLOOP_RECALL_SECONDS: z.coerce.number(SECONDS).min(0.1, SECONDS).max(20, SECONDS).default(3),
    FIXLOOP_OPENVIKING_URL: HttpUrl.refine((url) => !/[@?#]/.test(url), "Must hold no credentials and no query")
      .transform((url) => url.replace(/\/+$/, ""))
      .optional(),
    FIXLOOP_OPENVIKING_KEY: z
      .string()
      .regex(/^[!-~]+$/, "Must be ASCII without spaces, since it travels in a header")
      .optional(),
    FIXLOOP_OPENVIKING_SEND: z
      .string()
      .transform((list) => list.toLowerCase().match(/[^\s,;]+/g) ?? [])
      .refine(
        (names: string[]) => names.every((name) => /^(\*|[\w-]+\/(\*|[\w.-]+))$/.test(name)),
        "Expected the repositories whose text may be sent, as in acme/app,ann/* or *",
      )
      .optional(),
  })
  .refine((set) => set.FIXLOOP_OPENVIKING_URL || !set.FIXLOOP_OPENVIKING_SEND, {
    path: ["FIXLOOP_OPENVIKING_URL"],
    error: "Required with FIXLOOP_OPENVIKING_SEND",
  });

/** Throws an error with one line for each variable that is wrong. */
export function readMemorySettings(env: NodeJS.ProcessEnv): MemorySettings {
  const given = Object.keys(Variables.shape).map((name) => [name, env[name]?.trim() || undefined]);
  const parsed = Variables.safeParse(Object.fromEntries(given));
  if (!parsed.success) throw new Error(describeProblems(parsed.error));
  const { FIXLOOP_OPENVIKING_URL: url, FIXLOOP_OPENVIKING_KEY: key, FIXLOOP_OPENVIKING_SEND: send } = parsed.data;
  const allowed = new Set<string>(send);
  return {
    recallMs: Math.round(parsed.data.FIXLOOP_RECALL_SECONDS * SECOND),
    serverFor(repositoryFullName): OpenVikingServer | undefined {
      const name = repositoryFullName.toLowerCase();
      const maySend = [name, name.replace(/\/.*/, "/*"), "*"].some((each) => allowed.has(each));
      return url && maySend ? { url, key } : undefined;
    },
    secrets: key ? [key] : [],
  };
}
