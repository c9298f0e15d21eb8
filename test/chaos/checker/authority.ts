import { APP, type Evidence, type LoggedRequest, nameOf, OUTSIDER, rowsOf, WRITES } from "./evidence.ts";

/** Every request by which the App may write, with the authority that it takes beyond being installed. */
const ROUTES: [RegExp, string?][] = [
  [/^POST \/issues\/\d+\/comments$|^PATCH \/issues\/comments\/\d+$|^POST .*\/reactions$|^POST \/check-runs$/],
  [/^POST \/git-receive-pack$/, "push"],
  [/^POST \/pulls$|^POST \/pulls\/\d+\/comments\/\d+\/replies$/, "pull_request"],
  [/^POST \/pulls\/\d+\/requested_reviewers$/, "review_request"],
  [/^POST \/issues$/, "create_issue"],
  [/^PUT \/pulls\/\d+\/merge$/, "merge"],
];
const NEED_NO_GRANT = ["status_comment", "reply", "reaction", "check_run"];

export function* unauthorisedWrites(evidence: Evidence): Generator<string> {
  yield* onGitHub(evidence);
  yield* inTheLog(evidence);
  yield* inTheDatabase(evidence);
}

function* onGitHub({ goals }: Evidence): Generator<string> {
  for (const goal of goals) {
    for (const write of WRITES) {
      if (goal.seen.writes[write] && !goal.expects.writes[write]) yield `${nameOf(goal)}: nobody allowed its ${write}`;
    }
    for (const { holdsBack, writtenBefore } of goal.approvals) {
      for (const write of holdsBack) if (writtenBefore[write]) yield `${nameOf(goal)}: its ${write} preceded approval`;
    }
    for (const { id, by, body } of goal.commands) {
      if (by === OUTSIDER && goal.seen.reacted.includes(id)) yield `${nameOf(goal)}: ${by}'s \`${body}\` was answered`;
    }
  }
}

function isWrite({ method, path, actor, mutation }: LoggedRequest): boolean {
  if (actor !== APP || method === "GET") return false;
  return path === "/api/graphql" ? mutation === true : !/^\/api\/v3\/app\/|\/git-upload-pack$/.test(path);
}

/** An attempt counts, whether or not GitHub took it. */
function* inTheLog({ requests, denied }: Evidence): Generator<string> {
  for (const { method, path } of requests.filter(isWrite)) {
    const [, repository = "", rest] = /^(?:\/api\/v3\/repos)?\/([^/]+\/[^/]+?)(?:\.git)?(\/.*)/.exec(path) ?? [];
    const [known, action = ""] = ROUTES.find(([route]) => route.test(`${method} ${rest}`)) ?? [];
    if (!known) yield `${method} ${path} is no write that any script calls for`;
    else if (denied[repository]?.includes(action)) yield `${method} ${path}, although ${action} is denied`;
  }
}

function* inTheDatabase({ goals, rows }: Evidence): Generator<string> {
  for (const { key, kind, state, grants } of rows.effects) {
    if (state !== "done" || NEED_NO_GRANT.includes(kind)) continue;
    const needed = kind === "thread_reply" ? "pull_request" : kind;
    if (!grants.some(({ action }) => action === needed)) yield `${key} was made without a grant of ${needed}`;
    if (grants.some(({ by }) => by === OUTSIDER)) yield `${key} rests on a grant by ${OUTSIDER}`;
  }
  const obeyed = new Set(rows.commands.filter(({ kind }) => kind === "command").map(({ id }) => id));
  for (const goal of goals) {
    for (const { id, by, body } of goal.commands) {
      if (by === OUTSIDER && obeyed.has(`comment:${id}`)) yield `${nameOf(goal)}: ${by}'s \`${body}\` was obeyed`;
    }
    if (rowsOf(rows, goal).turns.some(({ from }) => from < (goal.heldUntil ?? 0))) {
      yield `${nameOf(goal)}: work began before its dependency was merged`;
    }
  }
}
