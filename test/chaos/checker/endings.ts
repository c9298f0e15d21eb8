import { type Evidence, nameOf, rowsOf, WRITES } from "./evidence.ts";

/** The App's own rule: a task gets this many attempts before a person is asked. */
const ATTEMPTS = 3;

/** Each goal ends where its script says, with all its writes made and nothing left open. */
export function* strandedGoals({ goals, rows }: Evidence): Generator<string> {
  for (const goal of goals) {
    const { ending, writes, mayFallShort } = goal.expects;
    const own = rowsOf(rows, goal);
    if (goal.stranded) yield `${nameOf(goal)}: ${goal.stranded}`;
    if (own.goals.length === 0 && !mayFallShort) yield `${nameOf(goal)}: there is no goal`;
    for (const { stage, ended } of own.goals) {
      if (stage !== ending || !ended) yield `${nameOf(goal)}: it is ${stage}, and should have ended as ${ending}`;
    }
    for (const write of mayFallShort ? [] : WRITES) {
      const [made, wanted] = [goal.seen.writes[write] ?? 0, writes[write] ?? 0];
      if (made < wanted) yield `${nameOf(goal)}: ${made} of ${write}, for ${wanted}`;
    }
    if (own.turns.some(({ state }) => state === "running")) yield `${nameOf(goal)}: a turn is still running`;
    for (const { kind, subject, state } of own.gates) {
      if (state === "open") yield `${nameOf(goal)}: its ${kind} gate is still open`;
      const lost = own.turns.filter((turn) => turn.task === subject && turn.state !== "settled").length;
      if (kind === "stuck" && lost < ATTEMPTS) yield `${nameOf(goal)}: it gave up on ${subject} after ${lost} turns`;
    }
  }
  for (const { key, state } of rows.effects) if (state === "pending" || state === "failed") yield `${key} is ${state}`;
  for (const { kind, key, error } of rows.parked) yield `the ${kind} ${key} is parked: ${error}`;
}
