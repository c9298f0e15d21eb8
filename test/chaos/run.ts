import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Cleanup } from "../../src/platform/storage/cleanup.ts";
import { check } from "./checker/check.ts";
import { isBusy, readDatabase } from "./checker/database.ts";
import { readGoal } from "./checker/github.ts";
import { type Deployment, deploy } from "./deployment/deployment.ts";
import { sabotagedCopy } from "./deployment/sabotage.ts";
import { faultsFor, LOST_REPLY } from "./faults/catalogue.ts";
import { Injector } from "./faults/injector.ts";
import { type Report, tally } from "./report.ts";
import { PATIENCE_MS, Simulator } from "./simulator.ts";
import { Workload } from "./workload/workload.ts";

export interface Plan {
  seed: number;
  deployment: "scaled" | "embedded";
  goals: number;
  faults: number;
  sabotage: boolean;
}

const PROGRESS_MS = 15_000;
/** The faults are spread over this share of the work, so that the last ones still meet traffic. */
const STORMY_SHARE = 0.85;

/** One run, from empty storage to the checker's verdict. Whatever happens, all that it started is gone afterwards. */
export async function run(plan: Plan, interrupted: AbortSignal): Promise<Report> {
  const cleanup = new Cleanup();
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  const limitSeconds = 600 + 3 * (plan.goals + plan.faults);
  const limit = setTimeout(() => over.abort(new Error(`The run took over ${limitSeconds} s.`)), limitSeconds * 1000);
  const fail = (error: unknown) => over.abort(error);
  try {
    const folder = await mkdtemp(join(tmpdir(), "fixloop-chaos-"));
    cleanup.add(() => rm(folder, { recursive: true, force: true, maxRetries: 10 }));
    const root = plan.sabotage ? await sabotagedCopy(folder) : resolve(".");
    const deployment = await deploy(plan.deployment, { root, folder, cleanup, signal, fail });
    return await play(plan, deployment, signal, fail);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(limit);
    over.abort();
    await cleanup.run();
  }
}

async function play(plan: Plan, deployment: Deployment, signal: AbortSignal, fail: (error: unknown) => void) {
  const start = performance.now();
  const seconds = () => Math.round((performance.now() - start) / 1000);
  const simulator = new Simulator(deployment.github, signal);
  simulator.follow().catch(fail);
  const workload = new Workload(simulator, plan.seed);
  const injector = new Injector(simulator, deployment, plan.seed, fail);

  const progress = setInterval(() => {
    console.error(`${plan.deployment}, ${seconds()} s: ${workload.finished} goals, ${injector.struck.length} faults`);
  }, PROGRESS_MS);
  const due = () => Math.min(1, workload.progress() / plan.goals / STORMY_SHARE) * plan.faults;
  injector.inject(plan.sabotage ? [LOST_REPLY] : faultsFor(plan.deployment), due).catch(fail);
  await workload.play(plan.goals, () => injector.struck.length < plan.faults).finally(() => clearInterval(progress));
  await injector.stop();

  const rows = await settledRows(deployment, simulator);
  const goals = [];
  for (const goal of workload.goals) goals.push({ ...goal, seen: await readGoal(simulator.get, goal) });
  const violations = check({
    goals,
    rows,
    denied: workload.denied,
    acknowledged: deployment.acknowledged,
    crashes: deployment.crashes,
    requests: await simulator.control("GET", "/requests"),
  });
  return {
    ...plan,
    goals: goals.length,
    faults: injector.struck.length,
    seconds: seconds(),
    commands: goals.flatMap(({ commands }) => commands).length,
    goalsByScript: tally(goals.map(({ script }) => script)),
    faultsByKind: tally(injector.struck),
    turnsByState: tally(rows.turns.map(({ state }) => state)),
    gatesFromFaults: rows.gates.filter(({ kind }) => kind === "stuck" || kind === "budget").length,
    cpuSeconds: await deployment.cpuSeconds(),
    loggedErrors: tally(deployment.loggedErrors),
    violations,
  };
}

/** Lets the last commands and writes finish. What is still pending after that is for the checker to report. */
async function settledRows(deployment: Deployment, simulator: Simulator) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await simulator.pause(2000)) {
    await simulator.control("GET", "/deliveries/idle");
    const rows = await deployment.withDatabase(readDatabase);
    if (!isBusy(rows) || Date.now() > deadline) return rows;
  }
}
