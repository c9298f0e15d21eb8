import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { App } from "../workflows/app.ts";
import { gaugeReader } from "../workflows/upkeep/gauges.ts";

/** Returns what answers a scrape. */
export function prometheus(app: App): () => Promise<Response> {
  const ofProcess = new Registry();
  collectDefaultMetrics({ register: ofProcess });
  const readGauges = gaugeReader(app);
  return async () => {
    // One for each scrape, so that what could not be read is absent and not stale.
    const registry = Registry.merge([ofProcess]);
    for (const { name, help, samples } of await readGauges()) {
      const labelNames = Object.keys(samples[0]?.labels ?? {});
      const gauge = new Gauge({ name: `fixloop_${name}`, help, labelNames, registers: [registry] });
      for (const { labels, value } of samples) gauge.set(labels, value);
    }
    return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
  };
}
