import { type Evidence, nameOf, rowsOf } from "./evidence.ts";

/** Each agent's turn is charged once at most, to its goal and its repository, and no finished work is done again. */
export function* doubleCharges({ goals, rows }: Evidence): Generator<string> {
  const reserved = new Map<string, number>();
  for (const goal of goals) {
    const own = rowsOf(rows, goal);
    const { turns } = own;
    const charged = turns.filter((turn) => turn.charged);
    reserved.set(goal.repository, (reserved.get(goal.repository) ?? 0) + charged.length);

    const spent = own.goals.reduce((sum, each) => sum + each.spent, 0);
    const ended = charged.filter(({ state }) => state !== "running").length;
    if (spent !== ended) yield `${nameOf(goal)}: ${spent} turns spent, for ${ended} that were taken`;
    const results = turns.filter(({ kind, state }) => kind !== "verify" && state === "settled").length;
    if (results > goal.expects.results) yield `${nameOf(goal)}: ${results} results, for ${goal.expects.results}`;
    if (charged.some(({ kind, state }) => kind === "verify" || state === "void")) {
      yield `${nameOf(goal)}: a free turn was charged`;
    }
    if (turns.some(({ endings }) => endings > 1)) yield `${nameOf(goal)}: a turn ended twice`;
    if (turns.some(({ from }, index) => index > 0 && from < (turns[index - 1]?.to ?? Infinity))) {
      yield `${nameOf(goal)}: two turns ran at once`;
    }
  }
  for (const { repository, turns } of rows.budgets) {
    const taken = reserved.get(repository) ?? 0;
    if (turns !== taken) yield `${repository}: ${turns} turns drawn from its budget, for ${taken} that were taken`;
  }
}
