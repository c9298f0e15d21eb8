import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../platform/clock.ts";
import type { Attempt, BaseOrphans, BaseSync } from "../protocol/base.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report, table } from "./output.ts";

/** Enough for the server's own first sync to finish, or for a dead process's lease to run out. */
const PATIENCE_SECONDS = 300;

export async function sync(options: Reporting): Promise<void> {
  const { all, last } = await untilDone<BaseSync>("POST", "/base/sync");
  const total = { ...last, written: all.reduce((sum, { written }) => sum + written, 0) };
  conclude(options, total, ({ written, stale }) => [
    `Rows written: ${written}.`,
    ...(stale > 0 ? [`Rows no longer kept up: ${stale}. See \`fixloop base orphans\`.`] : []),
  ]);
}

export async function orphans(options: Reporting & { remove?: boolean }): Promise<void> {
  const { all, last } = await untilDone<BaseOrphans>(options.remove ? "DELETE" : "GET", "/base/orphans");
  const removedEarlier = all.slice(0, -1).flatMap(({ orphans }) => orphans.filter(({ removed }) => removed));
  conclude(options, { ...last, orphans: [...removedEarlier, ...last.orphans] }, ({ orphans, problems }) => {
    if (orphans.length === 0) return problems.length === 0 ? ["No orphans."] : [];
    const rows = orphans.map((it) => [it.table, it.name.replace(/\s+/g, " "), it.reason, it.removed ? "yes" : "no"]);
    return [
      table(["TABLE", "ROW", "REASON", "REMOVED"], rows),
      ...(options.remove ? [] : ["`fixloop base orphans --remove` removes them."]),
    ];
  });
}

async function untilDone<Reply extends Attempt>(method: string, path: string): Promise<{ all: Reply[]; last: Reply }> {
  const all: Reply[] = [];
  for (let waited = 0; ; ) {
    const last = await callServer<Reply>(method, path);
    all.push(last);
    if (last.againInSeconds === null) return { all, last };
    waited += last.againInSeconds;
    if (waited > PATIENCE_SECONDS) {
      const problems = [...last.problems, "The Base stays busy with another sync or a rate limit. Try again later."];
      return { all, last: { ...last, problems } };
    }
    await sleep(last.againInSeconds * SECOND);
  }
}

function conclude<Reply extends Attempt>(options: Reporting, reply: Reply, describe: (reply: Reply) => string[]): void {
  report(options, reply, () => [...describe(reply), ...reply.problems].join("\n"));
  if (reply.problems.length > 0) process.exitCode = 1;
}
