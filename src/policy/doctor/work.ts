import type { TurnKind } from "../../protocol/turn.ts";
import type { Parked } from "../../protocol/upkeep.ts";
import { type Verdict, verdict } from "./verdict.ts";

export interface Claimant {
  name: string;
  kinds: TurnKind[];
  repositories: { id: number }[] | null;
  /** It holds a turn, or has only just ended one. */
  busy: boolean;
  lastClaim: Date | null;
}

/** Open tasks of one kind in one repository. */
export interface Demand {
  repositoryId: number;
  repository: string;
  kind: TurnKind;
  /** How many of them can be claimed now. */
  eligible: number;
}

/** An inbox entry or a write that should be over by now. */
export interface Delayed {
  what: string;
  attempts: number;
  due_at: Date;
}

/** A runner that polls is handed an eligible task at once, so one that waits beside idle tokens shows that none does. */
export function judgeRunners(tokens: Claimant[], demands: Demand[]): Verdict {
  const problems = demands.flatMap(({ repositoryId, repository, kind, eligible }) => {
    const mayClaim = (wanted: TurnKind): Claimant[] =>
      tokens.filter(
        ({ kinds, repositories }) =>
          kinds.includes(wanted) && (repositories?.some(({ id }) => id === repositoryId) ?? true),
      );
    const able = mayClaim(kind);
    const waiting = `${repository} has ${eligible} ${kind} ${eligible === 1 ? "task" : "tasks"} waiting`;
    return [
      eligible > 0 &&
        able.length === 0 &&
        `${waiting}, and no token may claim that. Make one with \`fixloop token create NAME\`, and start a runner with it.`,
      eligible > 0 &&
        able.length > 0 &&
        !able.some(({ busy }) => busy) &&
        `${waiting}, and no runner is polling for that (${lastClaim(able)}). Start \`fixloop agent\` with one of these tokens: ${namesOf(able)}.`,
      (kind === "fix" || kind === "follow_up") &&
        mayClaim("verify").length === 0 &&
        `No token may verify a patch for ${repository}; an interactive one never may. Start a runner with one that may.`,
    ];
  });
  const eligible = demands.reduce((sum, demand) => sum + demand.eligible, 0);
  const line = eligible > 0 ? `Tasks waiting for a busy runner: ${eligible}.` : "No task is waiting.";
  const supply =
    tokens.length > 0
      ? `Tokens: ${namesOf(tokens)} (${lastClaim(tokens)}).`
      : "There is no token yet; `fixloop token create NAME` makes one.";
  return verdict(problems, `${line} ${supply}`);
}

function namesOf(tokens: Claimant[]): string {
  return [...new Set(tokens.map(({ name }) => name))].join(", ");
}

function lastClaim(tokens: Claimant[]): string {
  const latest = Math.max(0, ...tokens.map(({ lastClaim }) => lastClaim?.getTime() ?? 0));
  return latest > 0 ? `last claim at ${new Date(latest).toISOString()}` : "no claim so far";
}

export function judgeQueue(delayed: Delayed[], overdueBefore: Date): Verdict {
  const problems = delayed.map(({ what, attempts, due_at }) =>
    due_at < overdueBefore
      ? `${what} has been due since ${due_at.toISOString()}. Is a worker running? Start \`fixloop worker\`, or \`fixloop serve\` without --no-workers.`
      : `${what} is being retried (failures: ${attempts}), next at ${due_at.toISOString()}. The server's log has the cause.`,
  );
  return verdict(problems, "The queue answers, and nothing is overdue.");
}

export function judgeParked(parked: Parked[]): Verdict {
  const problems = parked.map(({ id, kind, queue, repository, number, tries, error }) => {
    const place = repository ? ` on ${repository}${number ? `#${number}` : ""}` : "";
    return `Parked${place} (${kind}, ${queue}, tries: ${tries}): ${error} Mend the cause, then run \`fixloop parked retry ${id}\`.`;
  });
  return verdict(problems, "No work is parked.");
}
