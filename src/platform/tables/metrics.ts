/** How many issues and pull requests a repository has in each state. */
export interface RepositoryTotals {
  openIssues: number;
  closedIssues: number;
  openPullRequests: number;
  /** Without merging. */
  closedPullRequests: number;
  mergedPullRequests: number;
}

/** A `day` is a date in UTC. */
export interface MetricsTables {
  repository_snapshots: { repository_id: number; day: string; totals: RepositoryTotals };
  unchanged_observations: { repository_id: number; day: string; count: number };
}
