import { type Figure, median } from "../figures.ts";
import { withProcesses } from "../processes.ts";
import { commandTimer } from "./commands.ts";
import { deliver } from "./load.ts";
import { webhooksAbout } from "./payloads.ts";
import { megabytes } from "./resident.ts";
import { type Stage, startScaled } from "./stage.ts";

const RATE = 200;
/** A repository's budget is 1,000 turns a day. */
const GOALS_A_REPOSITORY = 900;

/** Steady webhooks about every pull request, and one goal after another. */
export function soak(stage: Stage, seconds: number): Promise<Figure[]> {
  return withProcesses(async (processes) => {
    const { serve, worker } = await startScaled(processes, stage.env);
    const webhooks = await webhooksAbout(stage, stage.pulls);
    const samples = { serve: [] as number[], worker: [] as number[] };
    const end = performance.now() + 1000 * seconds;
    async function runGoals() {
      for (let repository = 0; performance.now() < end; repository++) {
        const timeCommand = await commandTimer(stage, `soak-${repository}`);
        for (let goal = 0; goal < GOALS_A_REPOSITORY && performance.now() < end; goal++) {
          await timeCommand([]);
          samples.serve.push(await megabytes(serve));
          samples.worker.push(await megabytes(worker));
        }
      }
    }
    await Promise.all([runGoals(), deliver(stage.webhookUrl, webhooks, { rate: RATE, count: RATE * seconds })]);
    return Object.entries(samples).flatMap(([role, sizes]) => {
      // The first third is the heap finding its size.
      const third = (index: number) =>
        median(sizes.slice((index * sizes.length) / 3, ((index + 1) * sizes.length) / 3));
      return [
        { name: `soak_peak_memory_${role}`, value: Math.max(...sizes), unit: "MB" },
        { name: `soak_memory_growth_${role}`, value: third(2) / third(1), unit: "x" },
      ];
    });
  });
}
