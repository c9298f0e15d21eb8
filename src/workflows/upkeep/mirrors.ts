import { listRepositories } from "../../kernel/repositories.ts";
import { DAY } from "../../platform/clock.ts";
import type { App } from "../app.ts";

const MIRROR_IDLE = 14 * DAY;
const SWEEPS_PER_PRUNING = 40;

export async function pruneMirrors({ db, mirrors }: App): Promise<void> {
  // The disk first: a repository is recorded before it is mirrored, so a new one is not taken for a removed one.
  const present = await mirrors.list();
  const wanted = new Set((await listRepositories(db)).map(({ id }) => id));
  for (const { repositoryId, idleMs } of present) {
    if (idleMs > MIRROR_IDLE || !wanted.has(repositoryId)) await mirrors.remove(repositoryId);
  }
  await mirrors.removeLeftovers();
}

/** On a timer and not in a queue, because each process may have a disk of its own. Returns its stop. */
export function keepPruningMirrors(app: App): () => void {
  const run = (): void => {
    pruneMirrors(app).catch((err: unknown) => app.log.warn({ err }, "Could not prune the mirrors"));
  };
  run();
  // The longest sweep interval would overflow a timer.
  const timer = setInterval(run, Math.min(SWEEPS_PER_PRUNING * app.timers.sweepMs, DAY));
  return () => clearInterval(timer);
}
