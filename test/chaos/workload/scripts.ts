import { type Expectation, OUTSIDER } from "../checker/evidence.ts";
import type { Play } from "./play.ts";
import type { RepositoryKind } from "./repositories.ts";

export interface Script {
  /** Also the issue's title, which the scripted agent reads. */
  name: string;
  weight: number;
  repository: RepositoryKind;
  expects: Expectation;
  steps: ((play: Play) => unknown)[];
}

const say = (command: string, options?: Parameters<Play["say"]>[1]) => (it: Play) => it.say(command, options);
const shows = (headline: string) => (it: Play) => it.shows(`### Fixloop: ${headline}`);
const pushed = (it: Play) => it.pushed();
const passes = (it: Play) => it.check("success");
const fails = (it: Play) => it.check("failure");
const approves = (it: Play) => it.review("APPROVE");
const merge = (it: Play) => it.merge();
const answered = (it: Play) => it.answered();
const asksToPush = (it: Play) => it.asks("push");

const STATUS = { status_comment: 1 };
const PUBLISHED = { ...STATUS, branch: 1, commit: 1, pull_request: 1, check_run: 1 };
const FOLLOWED_UP = { ...PUBLISHED, commit: 2, check_run: 2 };

export const SCRIPTS: Script[] = [
  {
    name: "merged at once",
    weight: 3,
    repository: "plain",
    expects: { ending: "merged", results: 1, writes: PUBLISHED },
    steps: [say("fix"), pushed, merge, shows("Merged")],
  },
  {
    name: "merged by the App",
    weight: 2,
    repository: "reviewed",
    expects: { ending: "merged", results: 1, writes: { ...PUBLISHED, review_request: 1, merge: 1 } },
    steps: [say("fix"), pushed, passes, approves, shows("Merged")],
  },
  {
    name: "gates approved",
    weight: 2,
    repository: "asking",
    expects: { ending: "merged", results: 1, writes: { ...PUBLISHED, review_request: 1, merge: 1 } },
    steps: [
      say("fix"),
      asksToPush,
      say("approve", { by: OUTSIDER }),
      (it) => it.approve("push", ["branch", "pull_request"], "approve"),
      pushed,
      passes,
      (it) => it.approve("review_request", ["review_request"]),
      approves,
      (it) => it.approve("merge", ["merge"]),
      shows("Merged"),
    ],
  },
  {
    name: "gate rejected",
    weight: 2,
    repository: "asking",
    expects: { ending: "stopped", results: 1, writes: STATUS },
    steps: [say("fix"), asksToPush, say("approve", { by: OUTSIDER }), say("reject"), shows("Stopped")],
  },
  {
    name: "denied",
    weight: 1,
    repository: "denying",
    expects: { ending: "stopped", results: 1, writes: STATUS },
    steps: [say("fix"), asksToPush, say("approve"), answered, say("stop"), shows("Stopped")],
  },
  {
    name: "failed check",
    weight: 1,
    repository: "plain",
    expects: { ending: "merged", results: 2, writes: FOLLOWED_UP },
    steps: [say("fix"), pushed, fails, pushed, passes, (it) => it.proven(), merge, shows("Merged")],
  },
  {
    name: "changes requested",
    weight: 1,
    repository: "reviewed",
    expects: { ending: "merged", results: 2, writes: { ...FOLLOWED_UP, review_request: 2, thread_reply: 1, merge: 1 } },
    steps: [
      say("fix"),
      pushed,
      passes,
      (it) => it.review("REQUEST_CHANGES"),
      pushed,
      passes,
      (it) => it.threadAnswered(),
      approves,
      shows("Merged"),
    ],
  },
  {
    name: "fix after",
    weight: 1,
    repository: "plain",
    expects: { ending: "merged", results: 1, writes: PUBLISHED },
    steps: [
      async (it) => {
        const dependency = await it.openPullRequest();
        await it.say(`fix after #${dependency}`);
        await shows("Waiting")(it);
        it.release();
        await it.merge(dependency);
      },
      pushed,
      merge,
      shows("Merged"),
    ],
  },
  {
    name: "stopped with a pull request",
    weight: 1,
    repository: "plain",
    expects: { ending: "stopped", results: 1, writes: PUBLISHED },
    steps: [say("fix"), pushed, say("stop"), shows("Stopped"), fails],
  },
  {
    // The stop may overtake the fix, and then there is never a goal.
    name: "stopped at once",
    weight: 7,
    repository: "asking",
    expects: { ending: "stopped", results: 1, writes: STATUS, mayFallShort: true },
    steps: [say("fix", { overruled: true }), say("stop")],
  },
  {
    name: "diagnosed",
    weight: 8,
    repository: "plain",
    expects: { ending: "commented", results: 1, writes: { ...STATUS, agent_comment: 1 } },
    steps: [say("diagnose"), shows("Commented")],
  },
  {
    name: "another defect",
    weight: 2,
    repository: "reviewed",
    expects: { ending: "commented", results: 1, writes: { ...STATUS, agent_comment: 1, issue: 1 } },
    steps: [say("diagnose"), (it) => it.approve("create_issue", ["issue"]), (it) => it.shows("now filed as")],
  },
  {
    name: "triaged",
    weight: 9,
    repository: "denying",
    expects: { ending: "triaged", results: 1, writes: STATUS },
    steps: [say("fix", { by: OUTSIDER }), say("triage"), say("status"), shows("Triaged")],
  },
];
