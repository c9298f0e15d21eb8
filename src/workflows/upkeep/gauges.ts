import {
  type AgedGroup,
  endedGoalsByStage,
  type Group,
  openGatesByKind,
  openGoalsByStage,
  openTasksByState,
  parkedByKind,
  pendingByQueue,
  runningTurnsByKind,
} from "../../kernel/census.ts";
import type { Store } from "../../kernel/transaction.ts";
import { later, MINUTE, millisecondsBetween, SECOND } from "../../platform/clock.ts";
import { QUEUE_NAMES } from "../../platform/storage/queues.ts";
import { GATE_KINDS } from "../../protocol/gate.ts";
import { Stage } from "../../protocol/status.ts";
import { TurnKind } from "../../protocol/turn.ts";
import { WorkKind } from "../../protocol/upkeep.ts";

interface Sample {
  labels: Record<string, string>;
  value: number;
}

export interface Series {
  name: string;
  help: string;
  samples: Sample[];
}

const OPEN_TASK_STATES = ["eligible", "leased", "waiting", "gated", "throttled", "paused", "unhealthy"];
const JOB_STATES = ["waiting", "active", "delayed"] as const;
/** Ended goals pile up for ever, so they are not counted at every scrape. */
const ENDED_LIFE = 5 * MINUTE;

/** Returns what reads the deployment's figures. A part that is down leaves out its own, and no others. */
export function gaugeReader(store: Store): () => Promise<Series[]> {
  let ended: { groups: Group[]; until: Date } | undefined;
  const endedGoals = async (): Promise<Group[]> => {
    if (!ended || ended.until <= store.clock()) {
      ended = { groups: await endedGoalsByStage(store.db), until: later(store.clock(), ENDED_LIFE) };
    }
    return ended.groups;
  };
  const orNothing = (reading: Promise<Series[]>): Promise<Series[]> =>
    reading.catch((err: unknown) => {
      store.log.warn({ err }, "Could not read some metrics");
      return [];
    });

  return async () => {
    const [database, queues] = await Promise.all([
      orNothing(ofDatabase(store, endedGoals)),
      orNothing(ofQueues(store)),
    ]);
    const samples = Object.entries({ database, queues }).map(([part, read]) => ({
      labels: { part },
      value: Math.sign(read.length),
    }));
    return [series("up", "Whether the part answered this scrape.", samples), ...database, ...queues];
  };
}

async function ofDatabase({ db, clock }: Store, endedGoals: () => Promise<Group[]>): Promise<Series[]> {
  // In turn, so that a scrape takes one connection and not most of the pool.
  const goals = [...(await openGoalsByStage(db)), ...(await endedGoals())];
  const tasks = await openTasksByState(db);
  const gates = await openGatesByKind(db);
  const turns = await runningTurnsByKind(db);
  const pending = await pendingByQueue(db);
  const parked = await parkedByKind(db);
  const ages = (groups: AgedGroup[]): Group[] =>
    groups.map(({ name, oldest }) => ({ name, count: Math.max(0, millisecondsBetween(oldest, clock()) / SECOND) }));
  return [
    series("goals", "Goals by stage. Ended ones are counted every five minutes.", by("stage", Stage.options, goals)),
    series("tasks", "Open tasks.", by("state", OPEN_TASK_STATES, tasks)),
    series("open_gates", "Questions that wait for a person.", by("kind", GATE_KINDS, gates)),
    series("running_turns", "Turns under a lease.", by("kind", TurnKind.options, turns)),
    series(
      "pending",
      "Inbox entries, and for the effects queue writes, still to do.",
      by("queue", QUEUE_NAMES, pending),
    ),
    series("pending_oldest_seconds", "The age of the oldest of those.", by("queue", QUEUE_NAMES, ages(pending))),
    series("parked", "Work that kept failing.", by("kind", WorkKind.options, parked)),
    series("parked_oldest_seconds", "How long the oldest has been parked.", by("kind", WorkKind.options, ages(parked))),
  ];
}

async function ofQueues({ queues }: Store): Promise<Series[]> {
  const samples = (await queues.counts()).flatMap((counts) =>
    JOB_STATES.map((state) => ({ labels: { queue: counts.queue, state }, value: counts[state] })),
  );
  return [series("queue_jobs", "Wake-ups in the queues.", samples)];
}

function series(name: string, help: string, samples: Sample[]): Series {
  return { name, help, samples };
}

/** With a zero for each name that has no rows, so that an alert can tell none from no data. */
function by(label: string, names: readonly string[], groups: Group[]): Sample[] {
  return names.map((name) => ({
    labels: { [label]: name },
    value: groups.find((each) => each.name === name)?.count ?? 0,
  }));
}
