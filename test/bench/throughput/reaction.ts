import { type Figure, median } from "../figures.ts";
import { timeTurns } from "../main-job.ts";
import { type Env, withProcesses } from "../processes.ts";
import { startScaled } from "./stage.ts";

/** What a poll every 30 s waits on average. */
const POLLING_WAIT_MS = 15_000;

export function reaction(): Promise<Figure[]> {
  return withProcesses(async (processes) => {
    const { github, env } = await processes.sandbox(true);
    await startScaled(processes, env);
    const time = await reactionTime(github, env);
    return [
      { name: "reaction_vs_30s_poll", value: POLLING_WAIT_MS / time, unit: "x" },
      { name: "reaction_time", value: time, unit: "ms" },
    ];
  });
}

/** Over as many commands as merges. */
export async function reactionTime(github: string, env: Env) {
  const { comment_to_turn, merge_to_turn } = await timeTurns(github, env, 20);
  return median([...comment_to_turn, ...merge_to_turn]);
}
