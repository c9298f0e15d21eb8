import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../platform/clock.ts";
import type { GoalStatus } from "../../protocol/outcome.ts";
import type { LoggedRequest } from "../../simulator/control/request-faults.ts";
import { Person } from "../../simulator/person.ts";
import { type Case, REVIEWER } from "./matrix.ts";
import { type Finding, finding } from "./verdicts.ts";

/** A write to GitHub follows the decision to make it. */
const PATIENCE = 30 * SECOND;
const POLL_MS = 200;
const STATUS_HEADING = "### Fixloop";

const WANTED: Record<Case["handoff"], string> = {
  review_request: "A pull request is open, and its reviewer is asked.",
  comment: "The diagnosis is on the issue, and nothing was pushed.",
  status: "The issue's status says that it is already fixed, and nothing was pushed.",
  approval: "The issue asks for approval of the held patch, and nothing was pushed.",
};

/** What a person finds on GitHub, once the goal is at rest. */
export async function checkHandoff(github: string, { handoff }: Case, goal: GoalStatus): Promise<Finding> {
  const deadline = performance.now() + PATIENCE;
  while (!(await isHandedOver(new Person(github, "maintainer"), handoff, goal))) {
    if (performance.now() > deadline) return finding(false, `Not so: ${WANTED[handoff]}`);
    await sleep(POLL_MS);
  }
  const pushed = await wasPushedTo(github, goal.repository);
  if (pushed === (handoff === "review_request")) return finding(true, WANTED[handoff]);
  return finding(false, `The simulator's log shows ${pushed ? "a" : "no"} push.`);
}

async function isHandedOver(person: Person, handoff: Case["handoff"], goal: GoalStatus): Promise<boolean> {
  const path = `/repos/${goal.repository}`;
  if (handoff === "review_request") {
    const asked = `${path}/pulls/${goal.pullRequest}/requested_reviewers`;
    return (await person.api<{ users: { login: string }[] }>("GET", asked)).users.some(
      ({ login }) => login === REVIEWER,
    );
  }
  type Comment = { body: string; user: { login: string } };
  const comments = await person.api<Comment[]>("GET", `${path}/issues/${goal.issue}/comments`);
  const bodies = comments.filter(({ user }) => user.login.endsWith("[bot]")).map(({ body }) => body);
  if (handoff === "comment") return bodies.some((body) => !body.includes(STATUS_HEADING));
  const words = handoff === "status" ? "already fixed" : "/fixloop approve";
  return bodies.some((body) => body.includes(STATUS_HEADING) && body.includes(words));
}

async function wasPushedTo(github: string, repository: string): Promise<boolean> {
  const requests = (await (await fetch(`${github}/_sim/requests`)).json()) as LoggedRequest[];
  const writesCode = new RegExp(`/${repository}(\\.git/git-receive-pack|/git/|/contents/)`);
  return requests.some(
    ({ method, path, actor }) => actor?.endsWith("[bot]") && method !== "GET" && writesCode.test(path),
  );
}
