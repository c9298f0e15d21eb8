import { z } from "zod";
import { digest } from "../platform/digest.ts";
import type { Check, PullRequestFacts, Review } from "../platform/pull-request-documents.ts";
import { conclusionOf, newestPerKey, type RawCheck, stateOf } from "../policy/lifecycle/checks.ts";
import { mergeStateOf } from "../policy/lifecycle/projection.ts";
import { PAGE_INFO, pageOf } from "./paging.ts";
import { REVIEWER, Reviewer } from "./review-activity.ts";

// A pull request in GraphQL: what to ask for, and what that amounts to.

const lower = z.string().toLowerCase();
const Oid = z.object({ oid: z.string() });
const Rollup = z.object({ state: lower }).nullable();

/** No connections, so that a hundred pull requests cost one point. */
export const GLANCE = `
  state updatedAt headRefOid isDraft isInMergeQueue mergeable mergeStateStatus reviewDecision
  statusCheckRollup { state }
  baseRef { target { oid ... on Commit { statusCheckRollup { state } } } }`;

export const GlanceNode = z.object({
  state: lower.pipe(z.enum(["open", "closed", "merged"])),
  updatedAt: z.string(),
  headRefOid: z.string(),
  isDraft: z.boolean(),
  isInMergeQueue: z.boolean(),
  mergeable: lower,
  mergeStateStatus: lower,
  reviewDecision: lower.pipe(z.enum(["approved", "changes_requested", "review_required"])).nullable(),
  statusCheckRollup: Rollup,
  baseRef: z.object({ target: Oid.extend({ statusCheckRollup: Rollup }) }).nullable(),
});

export function glanceOf(node: z.infer<typeof GlanceNode>): Pick<PullRequestFacts, "glance" | "mergeState"> {
  const checks = node.statusCheckRollup?.state;
  // The base's checks matter only beside a failure of our own.
  const base = checks === "failure" || checks === "error" ? node.baseRef?.target : undefined;
  const { state, updatedAt, headRefOid, isDraft, isInMergeQueue, reviewDecision } = node;
  return {
    glance: digest([state, updatedAt, headRefOid, isDraft, isInMergeQueue, reviewDecision, checks, base]).slice(0, 16),
    mergeState: mergeStateOf(node.mergeable, node.mergeStateStatus),
  };
}

export function checkFields(pullRequest?: number): string {
  const required = pullRequest ? `isRequired(pullRequestNumber: ${pullRequest})` : "";
  return `${PAGE_INFO} nodes {
    __typename
    ... on CheckRun {
      id databaseId name status conclusion startedAt completedAt ${required}
      checkSuite { app { slug } workflowRun { databaseId event workflow { name } } }
    }
    ... on StatusContext { id context state createdAt ${required} }
  }`;
}

const WorkflowRun = z.object({ databaseId: z.int(), event: z.string(), workflow: z.object({ name: z.string() }) });

export const CheckNode = z
  .discriminatedUnion("__typename", [
    z.object({
      __typename: z.literal("CheckRun"),
      id: z.string(),
      databaseId: z.int(),
      name: z.string(),
      status: lower,
      conclusion: lower.nullable(),
      startedAt: z.string().nullable(),
      completedAt: z.string().nullable(),
      isRequired: z.boolean().default(false),
      checkSuite: z.object({ app: z.object({ slug: z.string() }).nullable(), workflowRun: WorkflowRun.nullable() }),
    }),
    z.object({
      __typename: z.literal("StatusContext"),
      id: z.string(),
      context: z.string(),
      state: lower,
      createdAt: z.string(),
      isRequired: z.boolean().default(false),
    }),
  ])
  .transform((node): RawCheck & { app?: string; event?: string } => {
    const { id, isRequired: required } = node;
    if (node.__typename === "StatusContext") {
      const { context: name, state: conclusion, createdAt: at } = node;
      return { id, key: JSON.stringify([name]), name, conclusion, required, at, runId: null, workflowRun: null };
    }
    const { app, workflowRun } = node.checkSuite;
    return {
      id,
      key: JSON.stringify([app?.slug, workflowRun?.workflow.name, node.name]),
      name: node.name,
      conclusion: conclusionOf(node.status, node.conclusion),
      required,
      at: node.completedAt ?? node.startedAt,
      runId: node.databaseId,
      workflowRun: workflowRun?.databaseId ?? null,
      app: app?.slug,
      event: workflowRun?.event,
    };
  });
export type CheckNode = z.infer<typeof CheckNode>;

export const THREAD_STATES = `${PAGE_INFO} nodes { isResolved }`;
export const ThreadState = z.object({ isResolved: z.boolean() });

export function pullRequestFields(number: number): string {
  return `${GLANCE}
    headRefName baseRefName isCrossRepository closedAt mergeCommit { oid } headRef { target { oid } }
    closingIssuesReferences(first: 25) { nodes { number repository { databaseId } } }
    commits(last: 1) {
      nodes { commit {
        oid tree { oid } statusCheckRollup { contexts(first: 100) { ${checkFields(number)} } }
        checkSuites(last: 40) {
          nodes { id conclusion updatedAt workflowRun { databaseId event workflow { name } } checkRuns(first: 1) { totalCount } }
        }
      } }
    }
    base: baseRef {
      refUpdateRule { requiredStatusCheckContexts }
      rules(first: 100) {
        nodes { parameters { ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } }
      }
      target { ... on Commit { statusCheckRollup { contexts(first: 100) { ${checkFields()} } } } }
    }
    latestOpinionatedReviews(first: 100, writersOnly: true) {
      nodes { id state commit { oid } author { __typename login } }
    }
    reviewRequests(first: 100) { nodes { ${REVIEWER} } }
    reviewThreads(first: 100) { ${THREAD_STATES} }`;
}

export const Checked = z.object({ statusCheckRollup: z.object({ contexts: pageOf(CheckNode) }).nullable() });
const nodes = <Node>(node: z.ZodType<Node>): z.ZodType<Node[]> =>
  z
    .object({ nodes: z.array(node.nullable()) })
    .nullable()
    .transform((page) => page?.nodes.filter((each) => each !== null) ?? []);
const Rule = z.object({
  parameters: z.object({ requiredStatusChecks: z.array(z.object({ context: z.string() })).optional() }).nullable(),
});

const Suite = z.object({
  id: z.string(),
  conclusion: lower.nullable(),
  updatedAt: z.string(),
  workflowRun: WorkflowRun.nullable(),
  checkRuns: z.object({ totalCount: z.int() }).nullable(),
});

/** A workflow that cannot start, or awaits approval, has no runs, and so is missing from the list of checks. */
export function unstartedWorkflows(suites: z.infer<typeof Suite>[]): CheckNode[] {
  const latest = new Map(
    suites.map((suite) => [`${suite.workflowRun?.workflow.name} ${suite.workflowRun?.event}`, suite]),
  );
  return [...latest].flatMap(([key, { id, conclusion, updatedAt: at, workflowRun, checkRuns }]) => {
    if (!workflowRun || checkRuns?.totalCount !== 0 || stateOf(conclusion ?? undefined) !== "failed") return [];
    const why = conclusion === "action_required" ? conclusion : "startup_failure";
    return {
      id,
      key,
      name: workflowRun.workflow.name,
      conclusion: why,
      required: false,
      at,
      runId: null,
      workflowRun: null,
    };
  });
}

export const PullRequestNode = GlanceNode.extend({
  headRefName: z.string(),
  baseRefName: z.string(),
  isCrossRepository: z.boolean(),
  closedAt: z.string().nullable(),
  mergeCommit: Oid.nullable(),
  headRef: z.object({ target: Oid }).nullable(),
  closingIssuesReferences: nodes(z.object({ number: z.int(), repository: z.object({ databaseId: z.int() }) })),
  commits: nodes(z.object({ commit: Checked.extend({ oid: z.string(), tree: Oid, checkSuites: nodes(Suite) }) })),
  base: z
    .object({
      refUpdateRule: z.object({ requiredStatusCheckContexts: z.array(z.string()).nullable() }).nullable(),
      rules: nodes(Rule),
      target: Checked,
    })
    .nullable(),
  latestOpinionatedReviews: nodes(
    z.object({
      id: z.string(),
      state: lower,
      commit: Oid.nullable(),
      author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
    }),
  ),
  reviewRequests: nodes(z.object({ requestedReviewer: Reviewer })),
  reviewThreads: pageOf(ThreadState),
});
export type PullRequestNode = z.infer<typeof PullRequestNode>;

/** A workflow that runs on both `push` and `pull_request` has two current runs of each job, and neither hides the other. */
export function currentRuns(runs: CheckNode[]): CheckNode[] {
  const perEvent = newestPerKey(runs.map((run) => ({ ...run, key: `${run.key}${run.event}`, original: run })));
  return perEvent.map(({ original }) => original);
}

export interface Lists {
  checks: Check[];
  baseChecks: CheckNode[];
  threads: { isResolved: boolean }[];
  complete: boolean;
}

export function factsOf(
  node: PullRequestNode,
  { checks, baseChecks, threads, complete }: Lists,
  repositoryId: number,
): PullRequestFacts {
  const { state, updatedAt, headRefOid: head, base, reviewDecision } = node;
  const failing = new Set(checks.filter((check) => check.state === "failed").map(({ key }) => key));
  const byRules = base?.rules.flatMap(({ parameters }) => parameters?.requiredStatusChecks ?? []) ?? [];
  return {
    kind: "pull_request",
    state,
    updatedAt,
    head,
    branchHead: node.headRef?.target.oid ?? head,
    tree: node.commits[0]?.commit.tree.oid ?? "",
    branch: node.headRefName,
    fork: node.isCrossRepository,
    baseBranch: node.baseRefName,
    baseHead: node.baseRef?.target.oid ?? "",
    ...(state !== "open" && node.closedAt && { closedAt: node.closedAt }),
    mergeCommit: node.mergeCommit?.oid ?? null,
    closes: node.closingIssuesReferences
      .filter(({ repository }) => repository.databaseId === repositoryId)
      .map(({ number }) => number),
    draft: node.isDraft,
    inMergeQueue: node.isInMergeQueue,
    reviewDecision,
    checks,
    requiredChecks: [
      ...new Set([
        ...(base?.refUpdateRule?.requiredStatusCheckContexts ?? []),
        ...byRules.map(({ context }) => context),
      ]),
    ],
    baseChecks: currentRuns(baseChecks)
      .map(({ key, conclusion }) => ({ key, state: stateOf(conclusion) }))
      .filter((check) => failing.has(check.key)),
    reviews: node.latestOpinionatedReviews.flatMap(({ id, state, commit, author }): Review[] =>
      author?.__typename === "User" && (state === "approved" || state === "changes_requested")
        ? [{ id, author: author.login, verdict: state, onHead: commit?.oid === head }]
        : [],
    ),
    threads: { total: threads.length, unresolved: threads.filter(({ isResolved }) => !isResolved).length },
    requestedReviewers: node.reviewRequests.flatMap(({ requestedReviewer }) => requestedReviewer ?? []),
    complete,
    ...glanceOf(node),
  };
}
