import { type Figure, median, milliseconds } from "../figures.ts";
import { STORED, storing } from "./ingest.ts";
import { ACTIVITY, ACTIVITY_AND_CHECKS, webhooksAbout } from "./payloads.ts";
import { changePullRequests, control } from "./pull-requests.ts";
import { megabytes } from "./resident.ts";
import { interleave, mustEqual } from "./rounds.ts";
import { countRows, type Stage, startScaled, until, untilSettled } from "./stage.ts";
import { withTextbook } from "./textbook-side.ts";

const ROUNDS = 3;
const DELIVERIES_A_PULL_REQUEST = 40;

interface Side {
  url: string;
  deliveries: string;
  /** Selects `repository_id`, `head` and `updated_at`. */
  pulls: string;
  settled(): Promise<void>;
}

export interface Weathered {
  seconds: number;
  perSecond: number;
  requests: number;
}

/** From a storm's first delivery until nothing is left to do, with the workers running. */
export function storm(stage: Stage): Promise<Figure[]> {
  return withTextbook(stage, async ({ url, queue, startWorker }, processes) => {
    const [{ serve, worker }] = await Promise.all([startScaled(processes, stage.env), startWorker()]);
    await untilSettled(stage);
    const textbook: Side = {
      url,
      deliveries: "textbook.deliveries",
      pulls: "select * from textbook.pulls",
      async settled() {
        const open = () => queue.getJobCountByTypes("waiting", "active", "delayed");
        await until("the textbook has settled", async () => (await open()) === 0);
        mustEqual("The textbook's failed jobs", await queue.getFailedCount(), 0);
      },
    };
    const requests = { fixloop: [] as number[], textbook: [] as number[] };
    const peak = { serve: 0, worker: 0 };
    const sides = {
      async fixloop() {
        const result = await stormOnFixloop(stage);
        requests.fixloop.push(result.requests);
        peak.serve = Math.max(peak.serve, await megabytes(serve));
        peak.worker = Math.max(peak.worker, await megabytes(worker));
        return result.seconds;
      },
      async textbook() {
        const result = await weather(stage, ACTIVITY, textbook);
        requests.textbook.push(result.requests);
        return result.seconds;
      },
    };
    // Fresh processes spend their first seconds compiling: a tenth of the textbook's storm, and all of ours.
    const cold = await interleave(1, sides);
    const { figure, ratio } = await interleave(ROUNDS, sides);
    const withChecks = await stormOnFixloop(stage, ACTIVITY_AND_CHECKS);
    return [
      ratio("settled_vs_textbook", "textbook", "fixloop"),
      cold.ratio("settled_vs_textbook_cold", "textbook", "fixloop"),
      figure("settled_after", "fixloop", "s"),
      figure("settled_after_textbook", "textbook", "s"),
      { name: "settled_after_with_checks", value: withChecks.seconds, unit: "s" },
      { name: "storm_github_requests", value: median(requests.fixloop), unit: "requests" },
      { name: "storm_github_requests_textbook", value: median(requests.textbook), unit: "requests" },
      { name: "memory_after_storm_serve", value: peak.serve, unit: "MB" },
      { name: "memory_after_storm_worker", value: peak.worker, unit: "MB" },
    ];
  });
}

export async function stormOnFixloop(stage: Stage, mix = ACTIVITY): Promise<Weathered> {
  const result = await weather(stage, mix, {
    url: stage.webhookUrl,
    deliveries: STORED,
    pulls: "select repository_id, facts ->> 'head' as head, facts ->> 'updatedAt' as updated_at from subjects",
    settled: () => untilSettled(stage),
  });
  const newest = `subjects where (facts #>> '{checks, 0, runId}')::int in (${stage.pulls.map((pull) => pull.checkRun)})`;
  mustEqual("Pull requests whose newest check is known", await countRows(stage, newest), stage.pulls.length);
  mustEqual("Work that failed", await countRows(stage, "failures"), 0);
  return result;
}

async function weather(stage: Stage, mix: string[], side: Side): Promise<Weathered> {
  const { github, pulls } = stage;
  await changePullRequests(github, pulls);
  const webhooks = await webhooksAbout(stage, pulls, mix);
  await control(github, "DELETE", "/requests");
  let perSecond = 0;
  const elapsed = await milliseconds(async () => {
    perSecond = await storing(stage, side.deliveries, side.url, webhooks, DELIVERIES_A_PULL_REQUEST * pulls.length);
    await side.settled();
  });

  // An edit of Fixloop's own status comment may have moved the time on since.
  const stored = new Map((await stage.query(side.pulls)).map((row) => [row.head + row.repository_id, row.updated_at]));
  const current = pulls.filter(({ repository, head, updatedAt }) => stored.get(head + repository.id) >= updatedAt);
  mustEqual("Pull requests that are as GitHub has them", current.length, pulls.length);
  const requests = (await (await control(github, "GET", "/requests")).json()) as unknown[];
  return { seconds: elapsed / 1000, perSecond, requests: requests.length };
}
