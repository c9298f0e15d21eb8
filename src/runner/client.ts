import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { describeProblems } from "../protocol/fields.ts";
import { type AgentSubmission, ApiError, type ProofSubmission, type Release, TurnReceipt } from "../protocol/result.ts";
import { type ClaimRequest, Lease, Turn } from "../protocol/turn.ts";
import { messageOf } from "./failure.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
/** Of what `Retry-After` asks for, so that a proxy's slip cannot stop a runner for a day. */
const LONGEST_ASKED_PAUSE_MS = 60_000;
const REPLY_MS = 10_000;
const UPLOAD_MS = 120_000;

/** The server understood a request and said no. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function isLeaseLost(error: unknown): error is Refusal {
  return error instanceof Refusal && [404, 409].includes(error.status);
}

export function isInvalid(error: unknown): error is Refusal {
  return error instanceof Refusal && [400, 413, 422].includes(error.status);
}

interface Call {
  path: string;
  /** Built anew for each attempt. */
  body(): object;
  timeoutMs: number;
  signal: AbortSignal;
  /** When to stop trying, by `performance.now()`. Never, if absent. */
  giveUpAt?: number;
}

interface Reply {
  status: number;
  body: unknown;
}

/** Why there is no answer yet, and how long the server asks to be left alone. */
interface Setback {
  reason: string;
  askedMs: number;
}

/** The agent API. Every call outlasts an outage of any length, until its signal aborts. */
export class Client {
  readonly url: string;
  readonly #token: string;
  readonly #report: (line: string) => void;
  #known = false;
  #down = false;

  constructor(url: string, token: string, report: (line: string) => void) {
    const address = URL.parse(url);
    if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
      throw new Error("FIXLOOP_URL must be an http:// or https:// address, without a user name or password.");
    }
    if (!/^[!-~]+$/.test(token)) throw new Error("FIXLOOP_TOKEN must hold the token alone, on one line.");
    this.url = address.origin + address.pathname.replace(/\/+$/, "");
    this.#token = token;
    this.#report = report;
  }

  /** Waits for a turn. Unless `patient`, a server that is still down when the wait ends is an error. */
  async claim(wish: ClaimRequest, patient: boolean, signal: AbortSignal): Promise<Turn | undefined> {
    const claimId = randomUUID();
    const endsAt = performance.now() + wish.waitSeconds * 1000;
    const secondsLeft = (): number => Math.max(0, Math.floor(endsAt - performance.now()) / 1000);
    do {
      const reply = await this.#send({
        path: "claim",
        body: () => ({ claimId, kinds: wish.kinds, waitSeconds: secondsLeft() }),
        timeoutMs: wish.waitSeconds * 1000 + REPLY_MS,
        signal,
        giveUpAt: patient ? undefined : endsAt,
      });
      if (reply.status !== 204) return this.#read(Turn, reply);
      // A server that is stopping answers early.
      await sleep(FIRST_PAUSE_MS, undefined, { signal });
    } while (secondsLeft() > 0);
    return undefined;
  }

  async heartbeat(turn: string, signal: AbortSignal): Promise<Lease> {
    const reply = await this.#send({ path: `${turn}/heartbeat`, body: () => ({}), timeoutMs: REPLY_MS, signal });
    return this.#read(Lease, reply);
  }

  async submit(turn: string, result: AgentSubmission | ProofSubmission, signal: AbortSignal): Promise<TurnReceipt> {
    const reply = await this.#send({ path: `${turn}/result`, body: () => result, timeoutMs: UPLOAD_MS, signal });
    return this.#read(TurnReceipt, reply);
  }

  async release(turn: string, release: Release, signal: AbortSignal): Promise<TurnReceipt> {
    const reply = await this.#send({ path: `${turn}/release`, body: () => release, timeoutMs: REPLY_MS, signal });
    return this.#read(TurnReceipt, reply);
  }

  async #send(call: Call): Promise<Reply> {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const reply = await this.#attempt(call);
      if ("status" in reply) return this.#accept(reply);
      call.signal.throwIfAborted();
      const outage = `Cannot reach ${this.url} (${reply.reason}).`;
      if (performance.now() + reply.askedMs >= (call.giveUpAt ?? Infinity)) throw new Error(outage);
      if (!this.#down) this.#report(`${outage} Trying again until it answers.`);
      this.#down = true;
      await sleep(reply.askedMs + pause * (0.5 + Math.random() / 2), undefined, { signal: call.signal });
    }
  }

  async #attempt({ path, body, timeoutMs, signal }: Call): Promise<Reply | Setback> {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(new Error("no answer in time")), timeoutMs);
    try {
      const response = await fetch(`${this.url}/api/v1/turns/${path}`, {
        method: "POST",
        headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
        body: JSON.stringify(body()),
        redirect: "manual",
        signal: AbortSignal.any([signal, silence.signal]),
      });
      const { status } = response;
      const reply = { status, body: parseJson(await response.text()) };
      // Some proxies answer 404 for a server that is restarting, which must not read as a lost lease.
      const fromProxy = status === 404 && this.#known && !ApiError.safeParse(reply.body).success;
      const passing = status >= 500 || status === 408 || status === 429 || fromProxy;
      return passing ? { reason: `HTTP ${status}`, askedMs: askedPause(response) } : reply;
    } catch (error) {
      return { reason: messageOf((error as Error).cause ?? error) || "no connection", askedMs: 0 };
    } finally {
      clearTimeout(timer);
    }
  }

  #accept(reply: Reply): Reply {
    if (this.#down) this.#report(`${this.url} answers again.`);
    this.#down = false;
    if (reply.status === 401) {
      throw new Error(`${this.url} does not accept FIXLOOP_TOKEN. Make a token with \`fixloop token create NAME\`.`);
    }
    if (reply.status >= 300) {
      const said = ApiError.safeParse(reply.body).data?.error.message;
      const hint = this.#known ? "" : " Is FIXLOOP_URL the address of a Fixloop server?";
      throw new Refusal(reply.status, said ?? `The server answered HTTP ${reply.status}.${hint}`);
    }
    this.#known = true;
    return reply;
  }

  #read<Value>(schema: z.ZodType<Value>, reply: Reply): Value {
    const parsed = schema.safeParse(reply.body);
    if (parsed.success) return parsed.data;
    throw new Error(`${this.url} does not answer as this version of Fixloop does:\n${describeProblems(parsed.error)}`);
  }
}

/** `Retry-After` is a number of seconds, or a date. */
function askedPause({ headers }: Response): number {
  const asked = headers.get("retry-after") ?? "";
  const pause = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return pause > 0 ? Math.min(pause, LONGEST_ASKED_PAUSE_MS) : 0;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
