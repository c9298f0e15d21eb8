import { z } from "zod";
import type { Row } from "../../platform/schema.ts";
import { Stage } from "../../protocol/status.ts";
import type { Moment } from "../../protocol/story.ts";
import { code, inert } from "../text/markdown.ts";
import { capitalised, counted, duration, spelledOut, spending } from "../wording/amounts.ts";
import { questionText } from "../wording/gates.ts";
import { STAGE_NAMES } from "../wording/stages.ts";
import { actorName, describeReceipt } from "./records.ts";

export interface History {
  events: Row<"events">[];
  turns: Row<"turns">[];
  gates: Row<"gates">[];
  grants: Row<"grants">[];
}

type Told = Omit<Moment, "at">;

const reasons = z.array(z.string());
const told = (kind: Moment["kind"], title: string, details: string[] = []): Told => ({ kind, title, details });

/** Events that are not listed are told by another row, or are no news to a maintainer. */
const TELLINGS: Record<string, z.ZodType<Told>> = {
  command: z
    .object({ by: z.string(), decisions: z.array(z.object({ name: z.string() })).min(1) })
    .transform(({ by, decisions }) =>
      told("command", `${actorName(by)} said ${decisions.map(({ name }) => code(name)).join(", ")}`),
    ),
  command_refused: z
    .object({ by: z.string() })
    .transform(({ by }) => told("note", `A command by ${code(by)}, who has no write access, was ignored`)),
  started_by_token: z.object({}).transform(() => told("command", "An agent's token started the work")),
  stage_changed: z
    .object({ stage: Stage, reasons })
    .transform((data) => told("decision", STAGE_NAMES[data.stage], data.reasons)),
  task_added: z
    .object({ kind: z.string(), reasons })
    .transform((data) => told("decision", `A ${spelledOut(data.kind)} turn is needed`, data.reasons)),
  condition_met: z.object({}).transform(() => told("decision", "A dependency was met")),
  effect_done: z
    .object({ kind: z.string().regex(/^(?!status_comment$|reaction$)/), receipt: z.looseObject({}) })
    .transform(({ kind, receipt }) => told("write", `${capitalised(spelledOut(kind))}: ${describeReceipt(receipt)}`)),
  context_cited: z
    .object({ context: z.array(z.object({ source: z.string(), shows: z.string() })) })
    .transform(({ context }) =>
      told(
        "note",
        "The agent relied on",
        context.map(({ source, shows }) => `${code(source)}, for ${shows}`),
      ),
    ),
  memory_recalled: z
    .object({ retrieved: z.int().positive(), confirmed: z.int(), stale: z.int() })
    .transform(({ retrieved, confirmed, stale }) =>
      told("note", `Memory found ${counted(retrieved, "hit")}: ${confirmed} confirmed, ${stale} stale`),
    ),
  memory_used: z
    .object({ decisive: z.int(), refuted: z.int() })
    .transform(({ decisive, refuted }) =>
      told("note", `Memory changed ${counted(decisive, "decision")}; ${refuted} refuted`),
    ),
  card_written: z
    .object({ card: z.string() })
    .transform(({ card }) => told("note", `Learning card ${code(card)} was written`)),
  card_refused: z
    .object({ reason: z.string() })
    .transform(({ reason }) => told("note", "No learning card was written", [reason])),
  rated: z
    .object({ by: z.string(), rating: z.string(), why: z.string().nullish() })
    .transform(({ by, rating, why }) =>
      told("command", `${actorName(by)} rated the turn ${rating}`, why ? [inert(why)] : []),
    ),
};

/** Among moments of one transaction, the cause comes before what it brought about. */
const CAUSE_FIRST: Moment["kind"][] = ["command", "gate", "turn", "note", "write", "decision"];

/** Oldest first. */
export function timelineOf({ events, turns, gates }: History): Moment[] {
  const dated = (time: Date | null, what: Told | undefined): Moment[] =>
    time && what ? [{ at: time.toISOString(), ...what }] : [];
  return [
    ...events.flatMap(({ kind, data, at }) => dated(at, TELLINGS[kind]?.safeParse(data).data)),
    ...turns.flatMap((turn) => dated(turn.ended_at ?? turn.claimed_at, tellTurn(turn))),
    ...gates.flatMap((gate) => dated(gate.opened_at, told("decision", `Asked: ${questionText(gate)}`))),
    ...gates.flatMap((gate) => dated(gate.settled_at, tellGate(gate))),
  ].sort((a, b) => a.at.localeCompare(b.at) || CAUSE_FIRST.indexOf(a.kind) - CAUSE_FIRST.indexOf(b.kind));
}

function tellTurn({ kind, state, receipt, usage, claimed_at, ended_at }: Row<"turns">): Told {
  const name = `${capitalised(spelledOut(kind))} turn`;
  if (!ended_at) return told("turn", `${name} began`);
  const cost = [duration(claimed_at, ended_at), ...spending(usage ?? {})];
  return told("turn", `${name} ${receipt?.outcome ?? state} (${cost.join(", ")})`, receipt?.reasons);
}

function tellGate({ kind, state, settled_by }: Row<"gates">): Told {
  const fate = settled_by
    ? `${actorName(settled_by)} ${state} the ${code(kind)} gate`
    : `The ${code(kind)} gate closed by itself`;
  return told("gate", fate);
}

const REFERENCE = /([\w.-]+\/[\w.-]+)#\d+/g;

/** Past reasons are stored as words. One that names a repository which this reader is not known to see is withheld. */
export function veiled(timeline: Moment[], seesName: (repository: string) => boolean): Moment[] {
  const veil = (detail: string): string =>
    [...detail.matchAll(REFERENCE)].every(([, name = ""]) => seesName(name)) ? detail : "A private dependency.";
  return timeline.map((moment) => ({ ...moment, details: moment.details.map(veil) }));
}
