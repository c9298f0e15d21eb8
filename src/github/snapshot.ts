import { z } from "zod";
import type { SubjectFacts } from "../platform/documents.ts";
import type { Check, PullRequestFacts } from "../platform/pull-request-documents.ts";
import { isOwnBranch } from "../policy/wording/commit.ts";
import type { GitHub, RepositoryRef } from "./client.ts";
import { Unreachable } from "./errors.ts";
import { completeEvidence, EVIDENCE, EvidenceNode, type RawEvidence } from "./issue-evidence.ts";
import { completeFacts } from "./pull-request-facts.ts";
import { GLANCE, GlanceNode, glanceOf, PullRequestNode, pullRequestFields } from "./pull-request-node.ts";

/** A repository and its config, as one query saw them. */
export interface RepositorySnapshot {
  fullName: string;
  private: boolean;
  archived: boolean;
  defaultBranch: string;
  /** Absent while the repository has no commits. */
  head: string | undefined;
  configFile: ConfigFile | undefined;
}

export interface ConfigFile {
  /** Null unless GitHub could give the whole file as UTF-8. */
  text: string | null;
  /** Only `fixloop.yaml` exists, which is probably meant to count. */
  misnamed: boolean;
}

/** An open issue that GitHub's "blocked by" links point at. */
export interface Blocker {
  repository: Omit<RepositoryRef, "installation_id">;
  number: number;
}

/** Enough of a subject to tell whether it has changed. */
export type Glance = { updatedAt: string } | Pick<PullRequestFacts, "glance" | "mergeState">;

export const GLANCES_PER_QUERY = 100;

const CONFIG = `
  yml: object(expression: "HEAD:.github/fixloop.yml") { __typename ... on Blob { text isTruncated } }
  yaml: object(expression: "HEAD:.github/fixloop.yaml") { __typename }`;

const ConfigNodes = z.object({
  yml: z.object({ text: z.string().nullish(), isTruncated: z.boolean().optional() }).nullable(),
  yaml: z.object({}).nullable(),
});

const RepositoryNode = ConfigNodes.extend({
  nameWithOwner: z.string(),
  isPrivate: z.boolean(),
  isArchived: z.boolean(),
  defaultBranchRef: z.object({ name: z.string(), target: z.object({ oid: z.string() }) }).nullable(),
  owner: z.object({ repository: ConfigNodes.nullable() }),
}).loose();

const ISSUE = `
  issueState: state stateReason updatedAt
  blockedBy(first: 50) { nodes { number issueState: state repository { id databaseId nameWithOwner } } }
  ${EVIDENCE}`;

const BlockerNode = z.object({
  number: z.int(),
  issueState: z.string(),
  repository: z.object({ id: z.string(), databaseId: z.int(), nameWithOwner: z.string() }),
});

const SubjectNode = z.discriminatedUnion("__typename", [
  EvidenceNode.extend({
    __typename: z.literal("Issue"),
    issueState: z.enum(["OPEN", "CLOSED"]),
    stateReason: z.string().nullable(),
    updatedAt: z.string(),
    blockedBy: z.object({ nodes: z.array(BlockerNode.nullable()) }),
  }),
  PullRequestNode.extend({ __typename: z.literal("PullRequest"), title: z.string() }),
]);

const SubjectGlance = z.union([GlanceNode.transform(glanceOf), z.strictObject({ updatedAt: z.string() })]);

/**
 * One issue or pull request in full, with its repository. `facts` is absent if the number does not exist, and only an
 * open issue has `evidence`.
 */
export async function readSubject(
  github: GitHub,
  repository: RepositoryRef,
  number: number,
  knownChecks: Check[],
): Promise<RepositorySnapshot & { facts?: SubjectFacts; blockers: Blocker[]; evidence?: RawEvidence }> {
  const fields = `subject: issueOrPullRequest(number: ${number}) {
    __typename ... on Issue { ${ISSUE} } ... on PullRequest { title ${pullRequestFields(number)} }
  }`;
  const { snapshot, more } = await readRepository(github, repository, fields);
  const node = SubjectNode.nullable().parse(more.subject);
  if (!node) return { ...snapshot, blockers: [] };
  if (node.__typename === "PullRequest") {
    const facts = await completeFacts(github, repository, number, node, knownChecks);
    return { ...snapshot, blockers: [], facts: isOwnBranch(facts.branch) ? facts : { ...facts, title: node.title } };
  }
  const links = node.blockedBy.nodes.filter((link) => link !== null);
  // Issues closed before GitHub recorded reasons have none, and it shows them as completed.
  const closing = (node.stateReason ?? "COMPLETED") === "COMPLETED" ? "completed" : "closed";
  return {
    ...snapshot,
    ...(node.issueState === "OPEN" && { evidence: await completeEvidence(github, repository, node) }),
    facts: {
      kind: "issue",
      title: node.title,
      state: node.issueState === "OPEN" ? "open" : closing,
      updatedAt: node.updatedAt,
      blockedBy: links.map((link) => ({
        repositoryId: link.repository.databaseId,
        number: link.number,
        open: link.issueState === "OPEN",
      })),
    },
    blockers: links
      .filter(({ issueState }) => issueState === "OPEN")
      .map(({ number, repository: { id, databaseId, nameWithOwner } }) => ({
        number,
        repository: { id: databaseId, node_id: id, full_name: nameWithOwner },
      })),
  };
}

/** Many subjects for one point. Numbers that do not exist are left out. */
export async function readGlances(
  github: GitHub,
  repository: RepositoryRef,
  numbers: number[],
): Promise<RepositorySnapshot & { glances: Map<number, Glance> }> {
  const fields = numbers.map((number) => `n${number}: issueOrPullRequest(number: ${number}) { ...Glance }`).join("\n");
  const fragment = `fragment Glance on IssueOrPullRequest { ... on Issue { updatedAt } ... on PullRequest { ${GLANCE} } }`;
  const { snapshot, more } = await readRepository(github, repository, fields, fields && fragment);
  const found = numbers.filter((number) => more[`n${number}`] !== null);
  return { ...snapshot, glances: new Map(found.map((number) => [number, SubjectGlance.parse(more[`n${number}`])])) };
}

/** By node id, so that it follows a rename. */
async function readRepository(
  github: GitHub,
  repository: RepositoryRef,
  fields: string,
  fragments = "",
): Promise<{ snapshot: RepositorySnapshot; more: Record<string, unknown> }> {
  const query = `
    query Repository($id: ID!) {
      node(id: $id) {
        ... on Repository {
          nameWithOwner isPrivate isArchived defaultBranchRef { name target { oid } }
          ${CONFIG}
          owner { repository(name: ".github") { ${CONFIG} } }
          ${fields}
        }
      }
    }
    ${fragments}`;
  const reply = z.object({ node: RepositoryNode.nullable() });
  const { node } = await github.query(repository.installation_id, query, { id: repository.node_id }, reply);
  if (!node) throw new Unreachable("GitHub does not show the repository to Fixloop.");
  const snapshot = {
    fullName: node.nameWithOwner,
    private: node.isPrivate,
    archived: node.isArchived,
    defaultBranch: node.defaultBranchRef?.name ?? "",
    head: node.defaultBranchRef?.target.oid,
    configFile: configFileIn(node) ?? configFileIn(node.owner.repository),
  };
  return { snapshot, more: node };
}

function configFileIn(nodes: z.infer<typeof ConfigNodes> | null): ConfigFile | undefined {
  if (nodes?.yml) return { text: nodes.yml.isTruncated ? null : (nodes.yml.text ?? null), misnamed: false };
  return nodes?.yaml ? { text: null, misnamed: true } : undefined;
}
