import type { RepositoryTotals } from "../../platform/tables/metrics.ts";
import type { Snapshot } from "../../protocol/metrics.ts";

export interface StoredSnapshot extends Pick<Snapshot, "repositoryId" | "repository" | "day"> {
  totals: RepositoryTotals;
}

/** Flow is the difference between two days' totals, so a missed day loses nothing. */
export function withFlow({ totals, ...snapshot }: StoredSnapshot, earlier: StoredSnapshot | undefined): Snapshot {
  const growth = (...states: (keyof RepositoryTotals)[]): number | null =>
    earlier ? states.reduce((sum, state) => sum + totals[state] - earlier.totals[state], 0) : null;
  return {
    ...snapshot,
    openIssues: totals.openIssues,
    openPullRequests: totals.openPullRequests,
    previousDay: earlier?.day ?? null,
    issuesOpened: growth("openIssues", "closedIssues"),
    issuesClosed: growth("closedIssues"),
    pullRequestsOpened: growth("openPullRequests", "mergedPullRequests", "closedPullRequests"),
    pullRequestsMerged: growth("mergedPullRequests"),
    pullRequestsClosed: growth("closedPullRequests"),
  };
}
