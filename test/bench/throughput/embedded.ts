import type { Figure } from "../figures.ts";
import { withProcesses } from "../processes.ts";
import { reactionTime } from "./reaction.ts";
import { megabytes } from "./resident.ts";
import { script, setStage } from "./stage.ts";
import { stormOnFixloop } from "./storm.ts";

const PULL_REQUESTS = 100;

/** A fifth of the storm, on the one process whose workers cannot be paused. */
export function embedded(): Promise<Figure[]> {
  return withProcesses(async (processes) => {
    const { github, env } = await processes.sandbox(false);
    const app = await processes.start([script("embedded-app")], env, { ipc: true });
    const child: any = app.child;
    const query = async (statement: string) =>
      (await Promise.all([child.getOneMessage(), child.sendMessage(statement)]))[0];
    const { perSecond, seconds } = await stormOnFixloop(await setStage({ github, env, query }, PULL_REQUESTS));
    return [
      { name: "embedded_ingest_per_second", value: perSecond, unit: "1/s" },
      { name: "embedded_settled_after", value: seconds, unit: "s" },
      { name: "embedded_memory_after_storm", value: await megabytes(app), unit: "MB" },
      { name: "embedded_reaction_time", value: await reactionTime(github, env), unit: "ms" },
    ];
  });
}
