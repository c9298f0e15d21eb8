import { z } from "zod";
import { commitKey, subjectKey } from "../kernel/subjects.ts";
import type { QueueName } from "../platform/storage/queues.ts";
import { textDigest } from "../policy/admission.ts";
import { parseCommands } from "../policy/commands/parse.ts";
import { CONFIG_PATH } from "../policy/config-file.ts";
import { isOwnCheck } from "../policy/lifecycle/tracking.ts";
import { revertsIn, type Signs } from "../policy/metrics/signs.ts";
import { FIX_LABEL } from "../protocol/config.ts";
import { text } from "../protocol/fields.ts";
import { type Delivery, INSTALLATION_KEY, type Order } from "../workflows/delivery.ts";
import { markerIn } from "../workflows/effects/comments.ts";

/** A delivery without a queue is only recorded. */
export interface Reduced {
  queue: QueueName | null;
  subject: string;
  facts: Delivery & Signs;
}

// Only these fields are read. All are ids, states, and the names of accounts, repositories, branches and checks.
// The schemas that storms consist of are compiled.
const word = z.string().regex(/^[\w./:+=[\]-]{1,200}$/);
const number = z.int32().positive();
const Account = z.object({ login: word, type: word.optional() });

const Envelope = z.compile(
  z.object({
    action: word.optional(),
    installation: z.object({ id: z.int() }).nullish(),
    repository: z.object({ id: z.int(), node_id: word, full_name: word }).nullish(),
  }),
);
type Envelope = z.infer<typeof Envelope>;

/** Only its digest is kept. */
const Issue = z.object({ number, title: z.string().default(""), body: z.string().nullish() });
const Issues = z.object({
  issue: Issue.extend({ state: word.optional(), updated_at: word }),
  label: z.object({ name: z.string() }).nullish(),
  sender: Account,
});
const Comment = z.object({ id: z.int(), body: z.string(), created_at: word, user: Account.nullable() });
const IssueComment = z.object({
  issue: Issue.extend({ user: Account.nullish(), pull_request: z.unknown().optional() }),
  comment: Comment,
});
const PullRequest = z.compile(
  z.object({
    pull_request: z.object({ number, state: word, merged: z.boolean().nullish(), updated_at: word.nullish() }),
  }),
);
const NewHead = z.object({ after: word, sender: Account });
const ThreadComment = z.object({ comment: Comment });
const Review = z.compile(z.object({ review: z.object({ state: word.toLowerCase() }) }));
const Dependencies = z.object({ blocked_issue: z.object({ number }) });
const CheckRun = z.compile(
  z.object({ check_run: z.object({ id: z.int(), name: text(1000), head_sha: word, status: word }) }),
);
const CheckSuite = z.compile(z.object({ check_suite: z.object({ head_sha: word, status: word.nullable() }) }));
const Status = z.compile(z.object({ sha: word, state: word, context: text(1000), created_at: word }));
const Paths = z.array(z.string()).default([]);
const Push = z.object({
  ref: text(1000),
  commits: z
    .array(z.object({ message: z.string().default(""), added: Paths, modified: Paths, removed: Paths }))
    .default([]),
});
const Repositories = z.array(z.object({ id: z.int() })).nullish();
const Installation = z.object({
  repositories: Repositories,
  repositories_added: Repositories,
  repositories_removed: Repositories,
});

type Hint = Omit<Delivery & Signs, "event" | "action" | "installationId" | "repository"> & { queue?: QueueName };

/** Keeps ids and states and drops all else. Throws a ZodError if the payload lacks what its event must have. */
export function reduceDelivery(event: string, payload: unknown): Reduced {
  const envelope = Envelope.parse(payload);
  const { action, installation, repository } = envelope;
  const { queue, ...hint } = reduceEvent(event, payload, envelope);
  const facts = { event, action, installationId: installation?.id, repository: repository ?? undefined, ...hint };
  if (installation && event.startsWith("installation"))
    return { queue: queue ?? null, subject: `${INSTALLATION_KEY}${installation.id}`, facts };
  if (!repository || !installation) return { queue: null, subject: "", facts };
  return { queue: queue ?? null, subject: keyOf(repository.id, queue === "backlog" ? {} : hint), facts };
}

function keyOf(repositoryId: number, { number, revision }: Hint): string {
  if (number) return subjectKey({ repositoryId, number });
  return revision ? commitKey(repositoryId, revision) : String(repositoryId);
}

function reduceEvent(event: string, payload: unknown, envelope: Envelope): Hint {
  switch (event) {
    case "issues":
      return reduceIssue(payload, envelope);
    case "issue_comment":
      return reduceComment(payload, envelope);
    case "issue_dependencies":
      return envelope.action?.startsWith("blocked_by")
        ? { number: Dependencies.parse(payload).blocked_issue.number, queue: "lifecycle" }
        : {};
    case "pull_request":
      return { ...reducePullRequest(payload), pushedByPerson: personsPush(payload, envelope), queue: "lifecycle" };
    case "pull_request_review_thread":
      return { ...reducePullRequest(payload), queue: "lifecycle" };
    case "pull_request_review":
      // Discussion decides nothing.
      return {
        ...reducePullRequest(payload),
        queue: Review.parse(payload).review.state === "commented" ? undefined : "lifecycle",
      };
    case "pull_request_review_comment":
      return {
        ...reducePullRequest(payload),
        ownComment: ownComment(ThreadComment.safeParse(payload).data?.comment, envelope),
      };
    case "check_run":
      return reduceCheckRun(payload);
    case "check_suite":
      return reduceCheckSuite(payload);
    case "installation":
    case "installation_repositories":
      return reduceInstallation(payload);
    case "status":
      return reduceStatus(payload);
    case "push":
      return reducePush(payload, envelope);
    case "repository":
      return { queue: "lifecycle" };
    default:
      return {};
  }
}

function reduceIssue(payload: unknown, { action, repository }: Envelope): Hint {
  const { issue, label, sender } = Issues.parse(payload);
  const hint = { number: issue.number, state: issue.state, updatedAt: issue.updated_at };
  if (["closed", "reopened", "edited", "deleted", "transferred"].includes(action ?? ""))
    return { ...hint, queue: "lifecycle" };
  if (action !== "labeled" || isBot(sender)) return hint;
  if (label?.name.toLowerCase() !== FIX_LABEL) return { ...hint, queue: "backlog" };
  const order: Order = {
    id: `label:${repository?.id}:${issue.number}:${sender.login}:${issue.updated_at}`,
    by: sender.login,
    at: issue.updated_at,
    issueText: textDigest(issue),
    commands: [{ name: "fix", after: [], guidance: "" }],
    hasGuidance: false,
  };
  return { ...hint, order, queue: "commands" };
}

function reduceComment(payload: unknown, envelope: Envelope): Hint {
  const { action } = envelope;
  const { issue, comment } = IssueComment.parse(payload);
  const { user } = comment;
  const commands = action === "created" && user && !isBot(user) ? parseCommands(comment.body) : [];
  if (!user || commands.length === 0) {
    if (!user || isBot(user) || issue.pull_request)
      return { number: issue.number, ownComment: ownComment(comment, envelope) };
    const byReporter = action === "created" && user.login === issue.user?.login;
    const reporterReply = byReporter ? { commentId: comment.id, at: comment.created_at } : undefined;
    return { number: issue.number, reporterReply, queue: "lifecycle" };
  }
  const order: Order = {
    id: `comment:${comment.id}`,
    by: user.login,
    at: comment.created_at,
    issueText: textDigest(issue),
    commentId: comment.id,
    commands: commands.map((command) => ("guidance" in command ? { ...command, guidance: "" } : command)),
    hasGuidance: commands.some((command) => "guidance" in command && command.guidance !== ""),
  };
  return { number: issue.number, order, queue: "commands" };
}

/** Any bot can copy a marker, so its login is part of what identifies a write. */
function ownComment(comment: z.infer<typeof Comment> | undefined, { action }: Envelope): Signs["ownComment"] {
  if (!comment?.user || !isBot(comment.user) || action === "edited") return undefined;
  const marker = markerIn(comment.body);
  return marker ? { id: comment.id, write: `${comment.user.login}:${marker}` } : undefined;
}

function personsPush(payload: unknown, { action }: Envelope): string | undefined {
  const push = action === "synchronize" ? NewHead.safeParse(payload).data : undefined;
  return push && !isBot(push.sender) ? push.after : undefined;
}

function reducePullRequest(payload: unknown): Hint {
  const { number, state, merged, updated_at } = PullRequest.parse(payload).pull_request;
  return { number, state, merged: merged ?? undefined, updatedAt: updated_at ?? undefined };
}

function reduceCheckRun(payload: unknown): Hint {
  const { id, name, head_sha, status } = CheckRun.parse(payload).check_run;
  const check = { name, runId: id, pending: status !== "completed", at: null };
  return { revision: head_sha, check: isOwnCheck(name) ? undefined : check, queue: "lifecycle" };
}

/** A suite can end without any run, as when a workflow cannot start. */
function reduceCheckSuite(payload: unknown): Hint {
  const { head_sha, status } = CheckSuite.parse(payload).check_suite;
  return { revision: head_sha, queue: status === "completed" ? "lifecycle" : undefined };
}

function reduceStatus(payload: unknown): Hint {
  const { sha, state, context, created_at } = Status.parse(payload);
  return {
    revision: sha,
    check: { name: context, runId: null, pending: state === "pending", at: created_at },
    queue: "lifecycle",
  };
}

function reducePush(payload: unknown, { repository }: Envelope): Hint {
  const { ref, commits } = Push.parse(payload);
  const [, branch] = /^refs\/heads\/(.+)/.exec(ref) ?? [];
  const changesConfig =
    commits.some(({ message, ...changes }) => Object.values(changes).some((paths) => paths.includes(CONFIG_PATH))) ||
    undefined;
  const reverts = revertsIn(
    commits.map(({ message }) => message),
    repository?.full_name ?? "",
  );
  return branch ? { branch, changesConfig, reverts, queue: "lifecycle" } : {};
}

function reduceInstallation(payload: unknown): Hint {
  const repositoryIds = Object.values(Installation.parse(payload)).flatMap(
    (listed) => listed?.map(({ id }) => id) ?? [],
  );
  return { repositoryIds, queue: "lifecycle" };
}

function isBot({ login, type }: z.infer<typeof Account>): boolean {
  return type === "Bot" || login.endsWith("[bot]");
}
