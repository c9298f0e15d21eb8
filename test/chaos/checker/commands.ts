import { type Evidence, nameOf } from "./evidence.ts";

/** A command that a server acknowledged is recorded as handled, and a writer's is answered on GitHub. */
export function* lostCommands({ goals, acknowledged, rows }: Evidence): Generator<string> {
  const handled = new Set(rows.commands.map(({ id }) => id));
  if (!goals.some(({ commands }) => commands.some(({ id }) => acknowledged.has(id)))) {
    yield "no command was seen to be acknowledged, so none could be checked";
  }
  for (const id of rows.unhandledCommands) yield `${id} is still in the inbox`;
  for (const goal of goals) {
    const commands = goal.commands.filter(({ id }) => acknowledged.has(id));
    for (const { id, body } of commands) {
      if (!handled.has(`comment:${id}`)) yield `${nameOf(goal)}: \`${body}\` was never handled`;
    }
    const { reacted, replies } = goal.seen;
    const owed = commands.filter(({ id, needsAnswer }) => needsAnswer && !reacted.includes(id));
    if (owed.length > replies)
      yield `${nameOf(goal)}: ${replies} replies to ${owed.map(({ body }) => body).join(", ")}`;
  }
}
