import { createHmac } from "node:crypto";
import { createRequire } from "node:module";
import type { Webhook } from "./load.ts";
import { CHECK_NAME, type PullRequest } from "./pull-requests.ts";
import type { Stage } from "./stage.ts";

const DEFINITIONS: { name: string; examples: any[] }[] = createRequire(import.meta.url)("@octokit/webhooks-examples");

// Fixloop may ignore none of these: each calls for a read of its pull request.
export const ACTIVITY = [
  "pull_request.labeled",
  "pull_request_review.dismissed",
  "pull_request.review_requested",
  "pull_request_review_thread.resolved",
];
const CHECKS = ["check_run.created", "check_run.completed", "check_run.completed", "check_suite.completed"];
export const ACTIVITY_AND_CHECKS = [...ACTIVITY, ...CHECKS];

/**
 * GitHub's published examples, pointed at these pull requests and signed. Neighbours are about different pull
 * requests, which leaves the least to merge.
 */
export async function webhooksAbout(
  { env, query }: Stage,
  pulls: PullRequest[],
  mix = ACTIVITY_AND_CHECKS,
): Promise<Webhook[]> {
  const [{ installation_id }] = await query("select installation_id from repositories limit 1");
  return mix.flatMap((_, pass) =>
    pulls.map((pull, index) => {
      const [event = "", action] = `${mix[(pass + index) % mix.length]}`.split(".");
      const example = DEFINITIONS.find(({ name }) => name === event)?.examples.find((each) => each.action === action);
      const body = Buffer.from(JSON.stringify({ ...pointAt(example, pull), installation: { id: installation_id } }));
      const signature = createHmac("sha256", `${env.WEBHOOK_SECRET}`).update(body).digest("hex");
      return { event, signature, body };
    }),
  );
}

function pointAt(example: any, { repository, number, head, updatedAt, checkRun }: PullRequest) {
  const { id, node_id, name, full_name, owner } = repository;
  const { pull_request, check_run, check_suite } = example;
  const onHead = (check: any) => ({ ...check, head_sha: head, pull_requests: [{ ...check.pull_requests[0], number }] });
  return {
    ...example,
    repository: {
      ...example.repository,
      ...{ id, node_id, name, full_name },
      owner: { ...example.repository.owner, login: owner.login },
    },
    ...(pull_request && {
      pull_request: { ...pull_request, number, updated_at: updatedAt, head: { ...pull_request.head, sha: head } },
    }),
    ...(check_run && { check_run: { ...onHead(check_run), id: checkRun, name: CHECK_NAME } }),
    ...(check_suite && { check_suite: onHead(check_suite) }),
  };
}
