import { failedSteps, jobLog } from "../../github/actions.ts";
import { type CheckReport, readCheckReports } from "../../github/check-reports.ts";
import { readReviews, readUnresolvedThreads, type Thread } from "../../github/reviews.ts";
import type { Causes, Check, PullRequestFacts, Tracking } from "../../platform/pull-request-documents.ts";
import { logExcerpt } from "../../policy/ci/log-excerpt.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { visibleText } from "../../policy/text/hidden.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import type { Evidence } from "../../protocol/turn.ts";
import type { App } from "../app.ts";
import { MARKER_START } from "../effects/comments.ts";
import { creditFor } from "./issue-text.ts";

/** Further failures are named, but their logs are not fetched. */
const CHECKS_IN_DETAIL = 10;
const LONGEST_EXCERPT = 6000;
const LONGEST_REPORT = 4000;

export interface FollowUp {
  evidence: Evidence[];
  workingOn: NonNullable<Tracking["workingOn"]>;
}

export interface Wanted {
  number: number;
  facts: PullRequestFacts;
  causes: Causes;
  /** A writer asked for this turn, and so points to whatever is in the threads. */
  asked: boolean;
}

/** What an agent needs to deal with every cause in one turn. Fetched for the turn and never stored. */
export async function gatherFollowUp(
  app: App,
  repository: Repository,
  { number, facts, causes, asked }: Wanted,
): Promise<FollowUp> {
  const failures = facts.checks.filter(({ id }) => causes.checks.includes(id));
  const wantsThreads = (asked || causes.reviews.length > 0) && facts.threads.unresolved > 0;
  const [checks, reviews, threads] = await Promise.all([
    checkEvidence(app, repository, failures),
    readReviews(app.github, repository, causes.reviews),
    wantsThreads ? readUnresolvedThreads(app.github, repository, number) : [],
  ]);
  const credit = await creditFor(app, repository, [...reviews, ...threads.flatMap(({ posts }) => posts)]);
  // A stranger's words reach the agent only where a writer has taken them up.
  const takenUp = ({ posts }: Thread): Thread["posts"] =>
    asked ? posts : posts.slice(0, posts.findLastIndex((post) => credit(post).trust === "writer") + 1);
  const shown = threads.filter((thread) => takenUp(thread).length > 0);
  const unanswered = shown.filter(({ posts }) => !posts.at(-1)?.body.startsWith(MARKER_START));
  const inThread = (thread: Thread): Evidence[] =>
    takenUp(thread).map((post) => ({
      kind: "thread",
      id: thread.id,
      path: thread.path,
      line: thread.line,
      text: visibleText(post.body),
      ...credit(post),
    }));
  const conflict = `The branch conflicts with ${facts.baseBranch}. The checkout is their merge: resolve it.`;
  return {
    evidence: [
      ...(causes.conflict ? [{ kind: "conflict", text: conflict } as const] : []),
      ...checks,
      ...reviews.map((review) => ({ kind: "review", text: visibleText(review.body), ...credit(review) }) as const),
      ...shown.flatMap(inThread),
    ],
    workingOn: { ...causes, threads: Object.fromEntries(unanswered.map(({ id, commentId }) => [id, commentId])) },
  };
}

async function checkEvidence(app: App, repository: Repository, failures: Check[]): Promise<Evidence[]> {
  const detailed = failures.slice(0, CHECKS_IN_DETAIL);
  const reports = await readCheckReports(
    app.github,
    repository,
    detailed.map(({ id }) => id),
  );
  return Promise.all(
    failures.map(async (check) => {
      const details = detailed.includes(check)
        ? await describeFailure(app, repository, check, reports.get(check.id))
        : [];
      return {
        kind: "failed_check",
        text: redactSecrets([`Check: ${check.name}`, ...details].join("\n\n"), app.secrets),
      };
    }),
  );
}

async function describeFailure(
  { github }: App,
  repository: Repository,
  { runId, workflowRun }: Check,
  report?: CheckReport,
): Promise<string[]> {
  const job = workflowRun && runId;
  const [steps, log] = job
    ? await Promise.all([failedSteps(github, repository, job), jobLog(github, repository, job)])
    : [[]];
  const annotations = report?.annotations.map(({ path, line, message }) => `${path}:${line}: ${message}`) ?? [];
  const parts = {
    "Failed step": steps.join(", "),
    Annotations: logExcerpt(annotations.join("\n"), LONGEST_REPORT),
    Report: logExcerpt(report?.texts.join("\n") ?? "", LONGEST_REPORT),
    Log: logExcerpt(log ?? "", LONGEST_EXCERPT),
  };
  return Object.entries(parts).flatMap(([label, text]) => (text ? [`${label}:\n${text}`] : []));
}
