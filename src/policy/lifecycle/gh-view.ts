import { z } from "zod";
import type { Check, PullRequestFacts, Review } from "../../platform/pull-request-documents.ts";
import { CHECK_TIMERS } from "../../platform/settings.ts";
import type { Explanation } from "../../protocol/explanation.ts";
import { anyCase, describeProblems } from "../../protocol/fields.ts";
import { causeOf, conclusionOf, newestPerKey, stateOf } from "./checks.ts";
import { explainUntracked, mergeStateOf } from "./projection.ts";

// The JSON of `gh pr view --json …`. People choose its fields, so all but the state may be missing. For a value that
// GitHub does not have, gh prints an empty string or the year 1.

const word = z
  .string()
  .toLowerCase()
  .nullish()
  .transform((value) => value || undefined);
const time = z
  .string()
  .nullish()
  .transform((value) => (Date.parse(value ?? "") > 0 && !value?.startsWith("0001") ? value : undefined));

const GhCheck = z.object({
  name: z.string().nullish(),
  context: z.string().nullish(),
  workflowName: z.string().nullish(),
  status: word,
  conclusion: word,
  state: word,
  startedAt: time,
  completedAt: time,
  detailsUrl: z.string().nullish(),
  description: z.string().nullish(),
});

const GhReview = z.object({
  author: z.object({ login: z.string(), is_bot: z.boolean().optional() }).nullish(),
  authorAssociation: word,
  state: word,
  submittedAt: time,
  commit: z.object({ oid: z.string() }).nullish(),
});

const GhThreads = z.array(z.object({ isResolved: z.boolean() }));

const GhView = z.object({
  state: anyCase(["open", "closed", "merged"]),
  mergedAt: time,
  updatedAt: time,
  isDraft: z.boolean().nullish(),
  mergeable: word,
  mergeStateStatus: word,
  reviewDecision: word.pipe(z.enum(["approved", "changes_requested", "review_required"]).optional()),
  headRefOid: z.string().nullish(),
  commits: z.array(z.object({ oid: z.string().nullish(), committedDate: time })).nullish(),
  statusCheckRollup: z.array(GhCheck).nullable().optional(),
  reviews: z.array(GhReview).nullish(),
  latestReviews: z.array(GhReview).nullish(),
  // gh has no such field, but people add it from `gh api graphql`.
  reviewThreads: z
    .union([
      GhThreads.transform((nodes) => ({ nodes, totalCount: nodes.length, pageInfo: undefined })),
      z.object({
        nodes: GhThreads,
        totalCount: z.int().optional(),
        pageInfo: z.object({ hasNextPage: z.boolean() }).optional(),
      }),
    ])
    .nullish(),
});
type GhView = z.infer<typeof GhView>;

/** Throws an error that names the field, starting with `label`, if this is not what gh prints. */
export function explainGhView(json: unknown, now: Date, label: string): Explanation {
  const view = GhView.safeParse(json);
  if (!view.success)
    throw new Error(`${label} is not a pull request as gh prints it.\n${describeProblems(view.error)}`);
  return explainUntracked(factsFromGh(view.data), CHECK_TIMERS, now);
}

function factsFromGh(view: GhView): PullRequestFacts {
  const { nodes: threads = [], totalCount = threads.length, pageInfo } = view.reviewThreads ?? {};
  const unread = Math.max(totalCount - threads.length, pageInfo?.hasNextPage ? 1 : 0);
  const unused = {
    tree: "",
    branchHead: "",
    branch: "",
    baseBranch: "",
    baseHead: "",
    glance: "",
    mergeCommit: null,
    closes: [],
  };
  return {
    ...unused,
    kind: "pull_request",
    updatedAt: view.updatedAt ?? "",
    state: view.mergedAt ? "merged" : view.state,
    head: view.headRefOid ?? "",
    fork: false,
    draft: view.isDraft ?? view.mergeStateStatus === "draft",
    inMergeQueue: false,
    mergeState: mergeStateOf(view.mergeable, view.mergeStateStatus),
    reviewDecision: view.reviewDecision ?? null,
    checks: newestPerKey((view.statusCheckRollup ?? []).map(checkFrom)),
    requiredChecks: [],
    baseChecks: [],
    reviews: reviewsIn(view),
    threads: { total: threads.length, unresolved: threads.filter(({ isResolved }) => !isResolved).length + unread },
    requestedReviewers: [],
    complete: view.statusCheckRollup !== undefined,
  };
}

function checkFrom(check: z.infer<typeof GhCheck>, index: number): Check {
  const name = check.name ?? check.context ?? "";
  const conclusion = conclusionOf(check.status ?? "completed", check.conclusion ?? check.state);
  const state = stateOf(conclusion);
  const [, workflowRun, job] = /\/actions\/runs\/(\d+)(?:\/jobs?\/(\d+))?/.exec(check.detailsUrl ?? "") ?? [];
  return {
    id: String(index),
    key: JSON.stringify([check.context ? "status" : "run", check.workflowName ?? "", name]),
    name,
    state,
    required: false,
    // A superseded run may be cancelled after its successor has finished, so the start tells them apart.
    at: check.startedAt ?? check.completedAt ?? null,
    runId: job ? Number(job) : null,
    workflowRun: workflowRun ? Number(workflowRun) : null,
    cause: causeOf(state, { name, conclusion: conclusion ?? "", texts: check.description ? [check.description] : [] }),
  };
}

/** gh does not say who can write. `reviewDecision` counts writers only; without it, the association is the best guess. */
function reviewsIn({ reviews, latestReviews, reviewDecision, headRefOid, commits }: GhView): Review[] {
  const head = commits?.at(-1);
  const latest = new Map<string, Review>();
  const timeOf = ({ submittedAt }: z.infer<typeof GhReview>): number => (submittedAt ? Date.parse(submittedAt) : 0);
  const all = [...(reviews ?? []), ...(latestReviews ?? [])].sort((a, b) => timeOf(a) - timeOf(b));
  for (const { author, authorAssociation = "member", state, submittedAt, commit } of all) {
    const login = author?.login ?? "ghost";
    const counts = reviewDecision
      ? state === reviewDecision
      : ["owner", "member", "collaborator"].includes(authorAssociation);
    const headId = headRefOid ?? head?.oid;
    const moved =
      commit?.oid && headId
        ? commit.oid !== headId
        : Date.parse(head?.committedDate ?? "") > Date.parse(submittedAt ?? "");
    if (state === "commented" || state === "pending") continue;
    latest.delete(login);
    if (!counts || author?.is_bot || login.endsWith("[bot]")) continue;
    if (state === "approved" || state === "changes_requested")
      latest.set(login, { id: login, author: login, verdict: state, onHead: !moved });
  }
  if (reviewDecision !== "changes_requested" || latest.size > 0) return [...latest.values()];
  return [{ id: "unknown", author: "a reviewer", verdict: "changes_requested", onHead: true }];
}
