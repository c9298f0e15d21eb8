import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "../../platform/clock.ts";
import { digest } from "../../platform/digest.ts";
import type { GoalStatus } from "../../protocol/outcome.ts";
import { OUTCOMES, type Stage } from "../../protocol/status.ts";
import type { Host } from "../../runner/hosts/host.ts";
import { type RunnerOptions, runAgent } from "../../runner/runner.ts";
import { Person } from "../../simulator/person.ts";
import { callServer } from "../operator-client.ts";
import type { Sandbox } from "../sandbox.ts";
import { WatchedHost } from "./closure.ts";
import { checkHandoff } from "./handoff.ts";
import { type Case, REVIEWER } from "./matrix.ts";
import { type Bench, checkRepair } from "./repair.ts";
import { finding, type Stages } from "./verdicts.ts";

const POLL_MS = 50;
/** How long Fixloop may stand still between turns. */
const PATIENCE = MINUTE;
/** The three turns of an issue's budget and their proofs, and two to spare. */
const MOST_CLAIMS = 8;
const AT_REST: Stage[] = ["needs_decision", "review_wait", "merge_ready", ...OUTCOMES];

export interface Rig {
  sandbox: Sandbox;
  bench: Bench;
  host: Host;
  runner: Pick<RunnerOptions, "isolation" | "env" | "mounts" | "workDirectory" | "report"> & { signal: AbortSignal };
}

/** Plays one case in a repository of its own, and says how each stage went. */
export async function play(wanted: Case, { sandbox, bench, host, runner }: Rig): Promise<Stages> {
  const watched = new WatchedHost(host);
  const goal = await carry(sandbox, await openIssue(sandbox, wanted), watched, runner);
  const held = wanted.handoff !== "approval" || goal.gates.some(({ kind }) => kind === "push");
  const atRest = goal.stage === wanted.stage && held;
  const trouble = atRest ? [] : [...goal.gates.flatMap(({ reasons }) => reasons), ...goal.setbacks];
  return {
    route: finding(goal.route === wanted.route, `The route is ${goal.route ?? "undecided"}.`),
    repair:
      wanted.route === "fix_pr"
        ? await checkRepair(bench, `${sandbox.github}/${goal.repository}.git`, goal)
        : { status: "not_applicable", detail: "No patch is wanted." },
    durableClosure: finding(atRest, [`The goal is recorded as ${goal.stage}.`, ...trouble].join(" ")),
    hostClosure: watched.closure,
    reviewHandoff: atRest
      ? await checkHandoff(sandbox.github, wanted, goal)
      : finding(false, "The goal did not get that far."),
  };
}

type Subject = Pick<GoalStatus, "repository" | "issue">;

async function openIssue({ github }: Sandbox, { name, files, issue, comment }: Case): Promise<Subject> {
  const maintainer = new Person(github, "maintainer");
  // The agent sees the repository's name, which must not give the expected route away.
  const repository = await maintainer.createRepository(`ledger-${digest(name).slice(0, 6)}`, files);
  const path = `/repos/${repository}`;
  await maintainer.api("PUT", `${path}/collaborators/${REVIEWER}`, { permission: "push" });
  const report = { title: issue.title, body: issue.report };
  const { number } = await maintainer.api<{ number: number }>("POST", `${path}/issues`, report);
  await maintainer.api("POST", `${path}/issues/${number}/comments`, { body: comment });
  return { repository, issue: number };
}

/** Runs the goal's turns until it rests. A turn that the host gives back ends the case, or a bad key would never. */
async function carry(
  { env }: Sandbox,
  { repository, issue }: Subject,
  host: WatchedHost,
  runner: Rig["runner"],
): Promise<GoalStatus> {
  const status = (): Promise<GoalStatus> => callServer("GET", `/goals/${repository}/${issue}`, undefined, env);
  const scope = { name: repository.replace("/", "-"), repositories: [repository] };
  let token: string | undefined;
  let claims = 0;
  let deadline = performance.now() + PATIENCE;
  while (claims < MOST_CLAIMS && !host.gaveUp && !runner.signal.aborted) {
    // There is no goal until the comment's webhook is handled.
    const goal = await status().catch(() => undefined);
    if (goal && AT_REST.includes(goal.stage)) return goal;
    if (performance.now() > deadline) break;
    if (goal?.stage === "queued" || goal?.stage === "verifying") {
      token ??= (await callServer<{ token: string }>("POST", "/tokens", scope, env)).token;
      await runAgent({ ...runner, url: env.FIXLOOP_URL ?? "", token, host, once: true });
      claims++;
      deadline = performance.now() + PATIENCE;
    } else await sleep(POLL_MS);
  }
  if (runner.signal.aborted) throw new Error("Stopped before the last case, so there is no verdict.");
  return status();
}
