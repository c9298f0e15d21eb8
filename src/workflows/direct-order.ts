import { randomUUID } from "node:crypto";
import type { RepositoryRef } from "../github/client.ts";
import { Refusal } from "../github/errors.ts";
import { later } from "../platform/clock.ts";
import { hintText } from "../policy/commands/hints.ts";
import { parseCommands } from "../policy/commands/parse.ts";
import { PREFIX } from "../policy/commands/table.ts";
import type { App } from "./app.ts";
import { handleOrder } from "./commands/handle.ts";
import type { Order } from "./delivery.ts";

export interface DirectOrder {
  /** What would follow `/fixloop` in a comment. */
  words: string;
  by: string;
  /** A gate that opened after this was not shown to them, and is not answered. */
  seenAt: Date;
}

/** Carries out a command from the API or the dashboard at once. The reply is empty if it simply worked. */
export async function orderDirectly(
  app: App,
  ref: RepositoryRef,
  number: number,
  { words, by, seenAt }: DirectOrder,
): Promise<string> {
  const now = app.clock();
  const order: Order = {
    id: `direct:${randomUUID()}`,
    by,
    // In whole seconds like GitHub's, or it would overrule a comment written just after it.
    at: later(now, -now.getMilliseconds()).toISOString(),
    direct: true,
    commands: parseCommands(`${PREFIX} ${words.replace(/\s+/g, " ")}`),
    hasGuidance: false,
  };
  const [first] = order.commands;
  if (!first || first.name === "near_miss") throw new Refusal(hintText(first?.hint ?? { kind: "spelling" }));
  const reply = await handleOrder(app, ref, number, order, seenAt);
  if (reply === undefined) throw new Refusal("That takes write access to the repository.");
  return reply;
}
