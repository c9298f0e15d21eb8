import { z } from "zod";
import type { RepositoryTotals } from "../platform/tables/metrics.ts";
import type { GitHub, RepositoryRef } from "./client.ts";
import { Unreachable } from "./errors.ts";

const QUERY = `
  query Totals($id: ID!) {
    node(id: $id) { ... on Repository {
      openIssues: issues(states: OPEN) { totalCount }
      closedIssues: issues(states: CLOSED) { totalCount }
      openPullRequests: pullRequests(states: OPEN) { totalCount }
      closedPullRequests: pullRequests(states: CLOSED) { totalCount }
      mergedPullRequests: pullRequests(states: MERGED) { totalCount }
    } }
  }`;

const Total = z.object({ totalCount: z.int() }).transform(({ totalCount }) => totalCount);
const Reply = z.object({
  node: z
    .object({
      openIssues: Total,
      closedIssues: Total,
      openPullRequests: Total,
      closedPullRequests: Total,
      mergedPullRequests: Total,
    })
    .nullable(),
});

/** Fetches no node, so it costs one point however large the repository is. */
export async function readTotals(github: GitHub, repository: RepositoryRef): Promise<RepositoryTotals> {
  const { node } = await github.query(repository.installation_id, QUERY, { id: repository.node_id }, Reply);
  if (!node) throw new Unreachable("GitHub does not show the repository to Fixloop.");
  return node;
}
