import { type Figure, median } from "../figures.ts";
import { withProcesses } from "../processes.ts";
import { commandTimer } from "./commands.ts";
import { deliver } from "./load.ts";
import { webhooksAbout } from "./payloads.ts";
import { interleave } from "./rounds.ts";
import { type Stage, startScaled, untilSettled } from "./stage.ts";

const [ROUNDS, COMMANDS_A_ROUND] = [3, 9];
const NOISE = { rate: 100, count: 30_000 };

/** One repository's commands, with and without a flood of webhooks about all the pull requests of another. */
export function noisy(stage: Stage): Promise<Figure[]> {
  return withProcesses(async (processes) => {
    await startScaled(processes, stage.env);
    const loud = stage.pulls.filter(({ repository }) => repository.id === stage.pulls[0]?.repository.id);
    const webhooks = await webhooksAbout(stage, loud);
    const timeCommand = await commandTimer(stage, "neighbour");
    async function commands() {
      const times: number[] = [];
      while (times.length < COMMANDS_A_ROUND) await timeCommand(times);
      return median(times);
    }
    await commands();
    const { figure, ratio } = await interleave(ROUNDS, {
      quiet: () => untilSettled(stage).then(commands),
      async noisy() {
        const noise = new AbortController();
        const [time] = await Promise.all([
          commands().finally(() => noise.abort()),
          deliver(stage.webhookUrl, webhooks, { ...NOISE, signal: noise.signal }),
        ]);
        return time;
      },
    });
    return [ratio("command_time_noisy_vs_quiet", "noisy", "quiet"), figure("command_time_noisy", "noisy", "ms")];
  });
}
