import { updateGoal } from "../../kernel/goals.ts";
import { endTurn } from "../../kernel/leases.ts";
import { findTask, updateTask } from "../../kernel/tasks.ts";
import type { Token } from "../../kernel/tokens.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { retryAfterOutage, retryAt } from "../../policy/backoff.ts";
import type { Goal } from "../../policy/goal/state.ts";
import { code } from "../../policy/text/markdown.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import type { Release, TurnReceipt } from "../../protocol/result.ts";
import type { App } from "../app.ts";
import { ownTurn, settleTurn } from "./lease.ts";

const CAUSES: Record<Release["reason"], string> = {
  agent_failed: "The agent failed.",
  invalid_result: "The result was not valid.",
  timeout: "The turn ran out of time (`limits.turn_minutes`).",
  over_budget: "The turn used up its cost or tokens.",
  provider_refused:
    "The agent's model provider refused its credentials. On the runner, sign the agent in again or replace its key, and check the account's credit.",
  provider_unavailable: "The agent's model provider was unavailable.",
  runner_failed: "The runner could not prepare the turn.",
  shutdown: "The runner was shut down.",
};

/** The failures that are not the agent's. */
const REFUNDED: Release["reason"][] = ["provider_unavailable", "provider_refused", "runner_failed"];

/** Takes a turn back. The attempt counts, unless the provider was down: outages have a count of their own. */
export async function releaseTurn(
  app: App,
  token: Token,
  id: string,
  { reason, detail, usage }: Release,
): Promise<TurnReceipt> {
  const turn = await ownTurn(app, token, id);
  const setback =
    detail && reason !== "shutdown" && reason !== "timeout"
      ? `${CAUSES[reason]} ${code(redactSecrets(detail, app.secrets))}`
      : CAUSES[reason];
  const receipt: TurnReceipt = { turn: id, outcome: "released", reasons: [CAUSES[reason]] };
  const refund = REFUNDED.includes(reason);

  const settle = async (tx: Tx, goal: Goal): Promise<TurnReceipt> => {
    const { attempts, outages, evidence } = await findTask(tx.db, turn.task_id);
    await endTurn(tx, goal, turn, { state: "released", receipt, refund });
    await updateGoal(tx, goal.id, { setbacks: [setback] });
    const { retryMs } = app.timers;
    const nextTry =
      reason === "provider_unavailable"
        ? { attempts: attempts - 1, outages: outages + 1, not_before: retryAfterOutage(tx.now, retryMs, outages) }
        : { not_before: refund ? retryAt(tx.now, retryMs, 2 * attempts) : null };
    await updateTask(tx, turn.task_id, {
      ...nextTry,
      evidence: reason === "invalid_result" ? [...evidence, { kind: "earlier_turn", text: setback }] : evidence,
    });
    return receipt;
  };
  return settleTurn(app, turn, settle, usage);
}
