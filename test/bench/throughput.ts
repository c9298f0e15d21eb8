import type { Figure, Suite } from "./figures.ts";
import { HAS_SERVICES, withProcesses } from "./processes.ts";
import { claim } from "./throughput/claim.ts";
import { embedded } from "./throughput/embedded.ts";
import { ingest } from "./throughput/ingest.ts";
import { noisy } from "./throughput/noisy.ts";
import { reaction } from "./throughput/reaction.ts";
import { soak } from "./throughput/soak.ts";
import { type Stage, scaledStage } from "./throughput/stage.ts";
import { startUp } from "./throughput/start-up.ts";
import { storm } from "./throughput/storm.ts";

const SOAK_SECONDS = 30;

/** `args` name the parts to run, or all of them if none. A number is the soak's length in seconds. */
export const run: Suite = (args) =>
  withProcesses(async (processes) => {
    const soakSeconds = Number(args.find(isNumber) ?? SOAK_SECONDS);
    let stage: Promise<Stage> | undefined;
    const onStage = (part: (stage: Stage) => Promise<Figure[]>) => async () => {
      stage ??= scaledStage(processes);
      return part(await stage);
    };
    const anywhere = { "start-up": startUp, embedded };
    const scaled = {
      reaction,
      claim,
      ingest: onStage(ingest),
      storm: onStage(storm),
      noisy: onStage(noisy),
      soak: onStage((stage) => soak(stage, soakSeconds)),
    };
    const parts = new Map(Object.entries({ ...anywhere, ...scaled }));
    const named = args.filter((arg) => !isNumber(arg));
    const unknown = named.find((name) => !parts.has(name));
    if (unknown) throw new Error(`There is no part "${unknown}". Choose from: ${[...parts.keys()].join(", ")}.`);

    const chosen = [...parts].filter(([name]) => named.length === 0 || named.includes(name));
    const figures: Figure[] = [];
    for (const [name, part] of chosen) {
      if (HAS_SERVICES || name in anywhere) figures.push(...(await part()));
      else console.error(`Left out "${name}", which needs Postgres and Redis: run it under .ci/with-services.`);
    }
    return figures;
  });

function isNumber(arg: string) {
  return /^[1-9]\d*$/.test(arg);
}
