import { parseArgs } from "node:util";
import type { Figure, Suite } from "./figures.ts";

const SUITES: Record<string, () => Promise<{ run: Suite }>> = {
  "main-job": () => import("./main-job.ts"),
  "api-cost": () => import("./api-cost.ts"),
  reviewers: () => import("./reviewers.ts"),
  metrics: () => import("./metrics.ts"),
  views: () => import("./views.ts"),
  memory: () => import("./memory.ts"),
  throughput: () => import("./throughput.ts"),
  runner: () => import("./runner.ts"),
};

const { values, positionals } = parseArgs({ options: { json: { type: "boolean" } }, allowPositionals: true });
const [chosen, ...args] = positionals;
if (chosen && !SUITES[chosen]) {
  console.error(`There is no benchmark "${chosen}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(1);
}

const figures: Figure[] = [];
for (const [suite, load] of Object.entries(SUITES)) {
  if (chosen && suite !== chosen) continue;
  for (const { name, value, unit } of await (await load()).run(args)) {
    const rounded = Number(value.toPrecision(3));
    console.log(`${name.padEnd(44)} ${String(rounded).padStart(8)} ${unit}`);
    figures.push({ name, value: rounded, unit });
  }
}
if (values.json) console.log(JSON.stringify(figures));
