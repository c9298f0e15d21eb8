import { setMaxListeners } from "node:events";
import { Command, InvalidArgumentError, Option } from "commander";
import { describe, passed } from "./report.ts";
import { type Plan, run } from "./run.ts";

const MOST = 5000;
const SHORT = {
  scaled: { goals: 30, faults: 30 },
  embedded: { goals: 15, faults: 15 },
  sabotage: { goals: 2, faults: 2 },
};

function wholeNumber(least: number, most: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

const { seed, json, ...chosen } = new Command("npm run chaos --")
  .description("Runs goals through faults, and checks what came of them. By default: a short run of each kind.")
  .option("--seed <n>", "decides the goals and the faults", wholeNumber(0, 2 ** 31), 1)
  .option("--goals <n>", "the least number of goals", wholeNumber(1, MOST))
  .option("--faults <n>", "the least number of faults that must strike", wholeNumber(0, MOST))
  .addOption(new Option("--deployment <kind>", "default: scaled").choices(["scaled", "embedded"]))
  .option("--sabotage", "remove an idempotency guard, and pass only if the checker finds the duplicate")
  .option("--json", "print the reports as JSON")
  .parse()
  .opts<Partial<Plan> & { seed: number; json?: boolean }>();

function planFor({ deployment = "scaled", sabotage = false, ...sizes }: Partial<Plan>): Plan {
  return { seed, deployment, sabotage, ...SHORT[sabotage ? "sabotage" : deployment], ...sizes };
}

const wishes: Partial<Plan>[] =
  Object.keys(chosen).length > 0
    ? [chosen]
    : [{ deployment: "scaled" }, { deployment: "embedded" }, { deployment: "embedded", sabotage: true }];

const interrupted = new AbortController();
setMaxListeners(0);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupted.abort("Interrupted."));
// A reader that has gone away must not end the run before it has cleaned up.
for (const stream of [process.stdout, process.stderr]) stream.on("error", (error) => interrupted.abort(error));

try {
  const reports = [];
  for (const wish of wishes) {
    const report = await run(planFor(wish), interrupted.signal);
    reports.push(report);
    (json ? console.error : console.log)(describe(report));
  }
  if (json) console.log(JSON.stringify(reports.map((report) => ({ ...report, passed: passed(report) }))));
  process.exitCode = reports.every(passed) ? 0 : 1;
} catch (error) {
  console.error(interrupted.signal.reason ?? error);
  process.exitCode = 1;
}
