import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { GoalStatus } from "../../protocol/outcome.ts";
import type { Stage } from "../../protocol/status.ts";
import { Person } from "../../simulator/person.ts";
import { callServer } from "../operator-client.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Bug, Project } from "./project.ts";
import { witness } from "./witness.ts";

const POLL_MS = 25;

export interface Telling {
  say(line: string): void;
  quote(text: string): void;
  /** Gives up on the story. */
  signal: AbortSignal;
}

/** Plays a maintainer through the main job, and throws unless every step really happened. A runner must be running. */
export async function playStory(
  sandbox: Omit<Sandbox, "close">,
  project: Project,
  { say, quote, signal }: Telling,
): Promise<void> {
  const maintainer = new Person(sandbox.github, "maintainer");
  const repository = await maintainer.createRepository(project.name, project.files);
  const path = `/repos/${repository}`;
  const [first, second] = project.bugs;

  async function command(bug: Bug, body: string): Promise<number> {
    const { number } = await maintainer.api<{ number: number }>("POST", `${path}/issues`, {
      title: bug.title,
      body: bug.report,
    });
    await maintainer.api("POST", `${path}/issues/${number}/comments`, { body });
    say(`A maintainer comments \`${body}\` on ${repository}#${number}, "${bug.title}".`);
    return number;
  }

  async function reach(issue: number, ...wanted: Stage[]): Promise<GoalStatus> {
    for (;;) {
      const goal = await callServer<GoalStatus>("GET", `/goals/${repository}/${issue}`, undefined, sandbox.env).catch(
        () => undefined,
      );
      if (goal && wanted.includes(goal.stage)) return goal;
      const stuck = signal.aborted || goal?.gates.length;
      assert(!stuck, `#${issue} did not reach ${wanted}: ${JSON.stringify(goal ?? "there is no goal")}`);
      await sleep(POLL_MS);
    }
  }

  async function provenPullRequest(
    issue: number,
    bug: Bug,
    mustContain?: string,
  ): Promise<{ number: number; body: string }> {
    const { pullRequest } = await reach(issue, "ci_pending", "review_wait");
    const opened = await maintainer.api<{ number: number; title: string; body: string }>(
      "GET",
      `${path}/pulls/${pullRequest}`,
    );
    say(`The agent's patch is proven, and Fixloop opens #${opened.number}, "${opened.title}".`);
    const cloneUrl = `${sandbox.github}/${repository}.git`;
    await witness(sandbox.directory, {
      cloneUrl,
      pullRequest: opened.number,
      test: project.test,
      tests: bug.result.tests ?? [],
      mustContain,
    });
    say(
      `Checked in a fresh clone: its test fails before the patch and passes after${mustContain ? ", on a base with the merge" : ""}.`,
    );
    return opened;
  }

  const firstIssue = await command(first, "/fixloop fix");
  const pullRequest = await provenPullRequest(firstIssue, first);
  quote(pullRequest.body);

  const secondIssue = await command(second, `/fixloop fix after #${pullRequest.number}`);
  const waiting = await reach(secondIssue, "waiting");
  assert.equal(waiting.turnsSpent, 0);
  say(`#${secondIssue} spends no turn: "${waiting.reasons.join(" ")}"`);

  const { sha } = await maintainer.api<{ sha: string }>("PUT", `${path}/pulls/${pullRequest.number}/merge`, {});
  await reach(firstIssue, "merged");
  assert.equal((await maintainer.api<{ state: string }>("GET", `${path}/issues/${firstIssue}`)).state, "closed");
  say(`The maintainer merges #${pullRequest.number}. That closes #${firstIssue} and wakes #${secondIssue}.`);
  await provenPullRequest(secondIssue, second, sha);
}
