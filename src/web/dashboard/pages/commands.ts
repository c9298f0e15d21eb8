import { z } from "zod";
import { GATE_KINDS } from "../../../protocol/gate.ts";
import { orderDirectly } from "../../../workflows/direct-order.ts";
import { ownPage } from "../paths.ts";
import { checked, notAWriter, Problem, readForm, type Visit } from "../visit.ts";
import { withGoal } from "./goal.ts";

const STEERING = ["pause", "resume", "retry", "stop"] as const;
const ANSWERS = ["answer", ...GATE_KINDS.flatMap((kind) => [`approve ${kind}`, `reject ${kind}`])];

const Form = z.object({
  command: z.enum([...STEERING, ...ANSWERS], "The dashboard has no such command"),
  text: z.string().default(""),
  seen: z.iso.datetime().transform((time) => new Date(time)),
  back: z.string().optional(),
});

/** A button does what the same comment would, in the reader's name. */
export async function takeCommand(visit: Visit): Promise<Response> {
  const { app, c, reader } = visit;
  const { command, text, seen, back } = checked(Form, await readForm(c));
  const state = await withGoal(visit, async (view) => view.state);
  if (!reader.writes(state.repository.id)) throw notAWriter();
  if (command === "answer" && !text.trim()) throw new Problem(400, "The answer is empty.");

  const words = command === "answer" ? `answer ${text}` : command;
  const reply = await orderDirectly(app, state.repository, state.goal.number, {
    words,
    by: reader.login,
    seenAt: seen,
  });
  if (reply) throw new Problem(409, reply);
  return c.redirect(ownPage(back), 303);
}
