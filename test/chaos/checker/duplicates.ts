import { type Evidence, nameOf, rowsOf, WRITES } from "./evidence.ts";

/** GitHub shows no more of any write than the script calls for, and one answer to a command at most. */
export function* duplicateWrites({ goals, rows }: Evidence): Generator<string> {
  for (const goal of goals) {
    const { writes, reacted, replies } = goal.seen;
    for (const write of WRITES) {
      const [made, wanted] = [writes[write] ?? 0, goal.expects.writes[write] ?? 0];
      if (wanted > 0 && made > wanted) yield `${nameOf(goal)}: ${made} of ${write}, for ${wanted}`;
    }
    const open = goal.commands.filter(({ id, needsAnswer }) => needsAnswer && !reacted.includes(id)).length;
    if (replies > open) yield `${nameOf(goal)}: ${replies} replies to ${open} commands`;
    const { length } = rowsOf(rows, goal).goals;
    if (length > 1) yield `${nameOf(goal)}: ${length} goals for one issue`;
  }
}
