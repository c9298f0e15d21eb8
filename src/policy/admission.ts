import { digest } from "../platform/digest.ts";
import type { IssueEvidence, IssueFacts, LinkedPullRequest, Rulings } from "../platform/documents.ts";
import type { AgentResult } from "../protocol/result.ts";
import type { Repository } from "./goal/state.ts";
import { isOwnBranch } from "./wording/commit.ts";
import { firstFew } from "./wording/list.ts";

/** A pull request or a writer's comment that an agent must weigh. */
export interface Exhibit {
  id: string;
  version: string;
  kind: "pull_request" | "comment";
  label: string;
}

export interface Admission {
  admission: "evidence_required" | "terminal" | "verification_required" | "admitted";
  next?: "skip" | "reuse_existing_pr" | "proceed";
  reasons: string[];
  rivals: LinkedPullRequest[];
  unweighed: Exhibit[];
}

type Home = Pick<Repository, "id">;

/** Their descriptions quote other projects' changelogs, `Fixes #12` included. */
const DEPENDENCY_BOT = /^(?:dependabot|renovate|depfu|greenkeeper|snyk|pyup|scala-steward)(?:[-_[]|$)/i;

export function textDigest({ title, body }: { title: string; body?: string | null }): string {
  return digest([title, body ?? ""]);
}

/** May work on this issue start? The first rule that applies decides. */
export function admit({ state, evidence }: IssueFacts, home: Home, rulings: Rulings): Admission {
  const none = { rivals: [], unweighed: [] };
  if (state !== "open") return { ...none, admission: "terminal", next: "skip", reasons: ["The issue is closed."] };
  if (!evidence?.complete) {
    const reason = "GitHub has not shown all of the issue's pull requests and comments. Fixloop will look again.";
    return { ...none, admission: "evidence_required", reasons: [reason] };
  }
  const linked = evidence.pullRequests.filter(({ author }) => !(author?.bot && DEPENDENCY_BOT.test(author.login)));
  // Anybody can merge "Fixes owner/repo#1" in a repository of their own.
  const fixed = linked.find(
    ({ repositoryId, closes, mergedAt }) =>
      repositoryId === home.id && closes && mergedAt && mergedAt > (evidence.reopenedAt ?? ""),
  );
  if (fixed) {
    const reason = `This is fixed by ${nameOf(fixed, home)}, which is merged.`;
    return { ...none, admission: "terminal", next: "skip", reasons: [reason] };
  }
  const others = linked.filter((pull) => !isOurs(pull, home));
  const rivals = others.filter((pull) => isRival(pull) && !rulings.overridden?.includes(pull.id));
  if (rivals.length > 0) {
    const reasons = rivals.map((rival) => `Somebody else is fixing this in ${nameOf(rival, home)}.`);
    return { ...none, admission: "admitted", next: "reuse_existing_pr", reasons: firstFew(reasons), rivals };
  }
  const unweighed = exhibits(others, evidence, home).filter(
    ({ id, version }) => rulings.dispositions?.[id]?.version !== version,
  );
  if (unweighed.length > 0) {
    const reasons = [...new Set(unweighed.map(({ label }) => `Not yet weighed: ${label}.`))];
    return { ...none, admission: "verification_required", reasons: firstFew(reasons), unweighed };
  }
  return { ...none, admission: "admitted", next: "proceed", reasons: ["Nobody else is known to be working on it."] };
}

/** Whether an outsider has changed the text since a maintainer stood behind it. */
export function isUnconfirmed({ text, outsiderEditAt }: IssueEvidence, { confirmed }: Rulings): boolean {
  if (!outsiderEditAt || text === confirmed?.text) return false;
  return !confirmed || Date.parse(outsiderEditAt) >= Date.parse(confirmed.at);
}

/** Binds an agent's dispositions to the versions that it was shown. Any other id counts for nothing. */
export function withDispositions(rulings: Rulings, given: AgentResult["dispositions"] = []): Rulings {
  const shown = new Map(Object.entries(rulings.shown ?? {}));
  const bound = given.flatMap(({ id, disposition }) => {
    const version = shown.get(id);
    return version ? [[id, { version, disposition }] as const] : [];
  });
  return { ...rulings, dispositions: { ...rulings.dispositions, ...Object.fromEntries(bound) } };
}

export function versionsOf(shown: Exhibit[]): Record<string, string> {
  return Object.fromEntries(shown.map(({ id, version }) => [id, version]));
}

function exhibits(pullRequests: LinkedPullRequest[], { comments }: IssueEvidence, home: Home): Exhibit[] {
  const weighty = pullRequests.filter(
    (pull) => !isRival(pull) && !isHidden(pull, home) && (pull.closes || !pull.author?.bot),
  );
  return [
    ...weighty.map(
      (pull): Exhibit => ({
        id: pull.id,
        version: pull.head,
        kind: "pull_request",
        label: `${nameOf(pull, home)} (${pull.state})`,
      }),
    ),
    ...comments
      .filter(({ writer }) => writer)
      .map(
        ({ id, version }): Exhibit => ({
          id,
          version,
          kind: "comment",
          label: "what maintainers wrote here",
        }),
      ),
  ];
}

function isRival({ closes, state }: LinkedPullRequest): boolean {
  return closes && state === "open";
}

function isOurs({ author, branch, repositoryId }: LinkedPullRequest, home: Home): boolean {
  return author?.bot === true && repositoryId === home.id && isOwnBranch(branch);
}

function isHidden(pull: LinkedPullRequest, home: Home): boolean {
  return pull.private && pull.repositoryId !== home.id;
}

function nameOf(pull: LinkedPullRequest, home: Home): string {
  if (isHidden(pull, home)) return "a pull request of a private repository";
  return `${pull.repositoryId === home.id ? "" : pull.repository}#${pull.number}`;
}
