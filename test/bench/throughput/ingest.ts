import { type Figure, milliseconds } from "../figures.ts";
import { deliver, type Webhook } from "./load.ts";
import { webhooksAbout } from "./payloads.ts";
import { interleave, mustEqual } from "./rounds.ts";
import { countRows, type Stage, script } from "./stage.ts";
import { withTextbook } from "./textbook-side.ts";

const ROUNDS = 7;
/** So that each side's round lasts a second or two. */
const DELIVERIES = { bare: 12_000, textbook: 2000, fixloop: 12_000 };

/** Every delivery of the benchmark is for the lifecycle queue. Fixloop's own notes have no event. */
export const STORED = "inbox where queue = 'lifecycle' and facts ->> 'event' is not null";

/** Deliveries acknowledged a second, with no worker running on any side. */
export function ingest(stage: Stage): Promise<Figure[]> {
  return withTextbook(stage, async (textbook, processes) => {
    const webhooks = await webhooksAbout(stage, stage.pulls);
    const bare = await processes.start([script("bare")], stage.env);
    await processes.serve(stage.env, "--no-workers");
    const sides = {
      bare: () => perSecond(bare.greeting, webhooks, DELIVERIES.bare),
      async textbook() {
        const before = await textbook.queue.getWaitingCount();
        const rate = await storing(stage, "textbook.deliveries", textbook.url, webhooks, DELIVERIES.textbook);
        mustEqual("The textbook's jobs", (await textbook.queue.getWaitingCount()) - before, DELIVERIES.textbook);
        return rate;
      },
      fixloop: () => storing(stage, STORED, stage.webhookUrl, webhooks, DELIVERIES.fixloop),
    };
    await interleave(1, sides);
    const { figure, ratio } = await interleave(ROUNDS, sides);
    await stage.query(`delete from ${STORED}`);
    await stage.query("vacuum analyze inbox");
    return [
      ratio("ingest_vs_textbook", "fixloop", "textbook"),
      ratio("ingest_vs_bare", "fixloop", "bare"),
      figure("ingest_per_second", "fixloop", "1/s"),
      figure("ingest_per_second_textbook", "textbook", "1/s"),
      figure("ingest_per_second_bare", "bare", "1/s"),
    ];
  });
}

/** The rate of deliveries, each of which must be among `rows` by the time that the last is acknowledged. */
export async function storing(stage: Stage, rows: string, url: string, webhooks: Webhook[], count: number) {
  const before = await countRows(stage, rows);
  const rate = await perSecond(url, webhooks, count);
  mustEqual(`New rows in ${rows}`, (await countRows(stage, rows)) - before, count);
  return rate;
}

async function perSecond(url: string, webhooks: Webhook[], count: number) {
  return (1000 * count) / (await milliseconds(() => deliver(url, webhooks, { count })));
}
