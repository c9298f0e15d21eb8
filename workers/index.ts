import type { App } from "../src/workflows/app.ts";
import { workBacklog } from "./backlog.ts";
import { workBoards } from "./boards.ts";
import { workCommands } from "./commands.ts";
import { workConfig } from "./config.ts";
import { workDispatch } from "./dispatch.ts";
import { workEffects } from "./effects.ts";
import { workLifecycle } from "./lifecycle.ts";
import { workMemory } from "./memory.ts";
import { workMetrics } from "./metrics.ts";
import { workReviewers } from "./reviewers.ts";
import { workRollout } from "./rollout.ts";
import { workSweep } from "./sweep.ts";

/** They run until the storage is closed. */
export async function startWorkers(app: App): Promise<void> {
  workCommands(app);
  workLifecycle(app);
  workReviewers(app);
  workRollout(app);
  workBacklog(app);
  workConfig(app);
  workDispatch(app);
  workEffects(app);
  await Promise.all([workMemory(app), workMetrics(app), workBoards(app), workSweep(app)]);
}
