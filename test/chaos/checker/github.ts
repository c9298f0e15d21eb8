import { APP, type GoalRecord, type Seen } from "./evidence.ts";

/** Reads a path of GitHub's REST API. */
export type Get = (path: string) => Promise<any>;

const PAGE = 100;

const isOwn = ({ user }: any): boolean => user.login === APP;
const isAgentComment = (comment: any): boolean => isOwn(comment) && comment.body.includes("Written by a coding agent");

export function isOwnCheck({ app }: any): boolean {
  return `${app.slug}[bot]` === APP;
}

export function isStatusComment(comment: any): boolean {
  return isOwn(comment) && comment.body.includes("### Fixloop");
}

export function answersIn(comments: any[]): Omit<Seen, "writes"> {
  return {
    reacted: comments.filter(({ reactions }) => reactions["+1"] > 0).map(({ id }) => id),
    replies: comments.filter((each) => isOwn(each) && !isStatusComment(each) && !isAgentComment(each)).length,
  };
}

async function list(get: Get, path: string, query = ""): Promise<any[]> {
  const items = [];
  for (let page = 1; items.length === (page - 1) * PAGE; page++) {
    items.push(...(await get(`${path}?per_page=${PAGE}&page=${page}&${query}`)));
  }
  return items;
}

/** The App's branches for an issue, and every pull request from them. */
export async function pullRequestsOf(get: Get, { repository, issue }: GoalRecord) {
  const [owner] = repository.split("/");
  const branches: any[] = await get(`/repos/${repository}/git/matching-refs/heads/fixloop/issue-${issue}-`);
  const pulls = [];
  for (const { ref } of branches) {
    const head = `${owner}:${ref.replace("refs/heads/", "")}`;
    pulls.push(...(await list(get, `/repos/${repository}/pulls`, `state=all&head=${head}`)));
  }
  return { branches, pulls };
}

/** Counts all that the App has written for one issue. */
export async function readGoal(get: Get, goal: GoalRecord): Promise<Seen> {
  const repository = `/repos/${goal.repository}`;
  const { branches, pulls } = await pullRequestsOf(get, goal);
  const ofPulls = async (path: (pull: number) => string) =>
    (await Promise.all(pulls.map(({ number }) => list(get, repository + path(number))))).flat();

  const comments = [
    ...(await list(get, `${repository}/issues/${goal.issue}/comments`)),
    ...(await ofPulls((pull) => `/issues/${pull}/comments`)),
  ];
  const commits = await ofPulls((pull) => `/pulls/${pull}/commits`);
  const events = (await ofPulls((pull) => `/issues/${pull}/events`)).filter(({ actor }) => actor.login === APP);
  const checks = await Promise.all(commits.map(({ sha }) => get(`${repository}/commits/${sha}/check-runs?filter=all`)));
  const issues = await list(get, `${repository}/issues`, `state=all&creator=${APP}`);
  return {
    ...answersIn(comments),
    writes: {
      status_comment: comments.filter(isStatusComment).length,
      check_run: checks.flatMap(({ check_runs }) => check_runs).filter(isOwnCheck).length,
      branch: branches.length,
      commit: commits.length,
      pull_request: pulls.length,
      review_request: events.filter(({ event }) => event === "review_requested").length,
      thread_reply: (await ofPulls((pull) => `/pulls/${pull}/comments`)).filter(isOwn).length,
      agent_comment: comments.filter(isAgentComment).length,
      issue: issues.filter(({ title }) => title === `Part${goal.issue} overflows`).length,
      merge: events.filter(({ event }) => event === "merged").length,
    },
  };
}
