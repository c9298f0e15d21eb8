import type { Receipt } from "../../platform/documents.ts";
import type { Row } from "../../platform/schema.ts";
import type { GrantRecord, WriteRecord } from "../../protocol/story.ts";
import { needsGrant } from "../goal/authority.ts";
import { code } from "../text/markdown.ts";
import { capitalised, counted, spelledOut } from "../wording/amounts.ts";

export function actorName(actor: string): string {
  return code(actor.startsWith("token:") ? "an agent's token" : actor);
}

export function shortId(objectId: string): string {
  return objectId.slice(0, 10);
}

export function grantRecord(grant: Row<"grants">, { ended_at }: Row<"goals">, now: Date): GrantRecord {
  const revocation = grant.revoked_at?.getTime() === ended_at?.getTime() ? "ended_with_goal" : "revoked";
  return {
    action: grant.action,
    by: actorName(grant.granted_by),
    at: grant.granted_at.toISOString(),
    scope: grant.subject === null ? "goal" : "one_write",
    state: grant.revoked_at ? revocation : grant.expires_at > now ? "in_force" : "expired",
  };
}

export function writeRecord(
  { intent, state, receipt, error, grant_ids }: Row<"effects">,
  grants: Row<"grants">[],
): WriteRecord {
  const used = grants.filter(({ id }) => grant_ids?.includes(id));
  const authority = used.map(({ action, granted_by }) => `${code(action)} from ${actorName(granted_by)}`);
  return {
    write: capitalised(spelledOut(intent.kind)),
    state,
    authority: needsGrant(intent) ? authority.join(", ") : "The installation",
    receipt: state === "failed" ? (error ?? "") : receipt ? describeReceipt(receipt) : "",
  };
}

export function describeReceipt(receipt: Receipt): string {
  const { pullRequest, commit, moved, issue, duplicate, merge, requested, commentId, checkRunId, runs } = receipt;
  const parts = [
    pullRequest && `#${pullRequest}`,
    commit && `commit ${code(shortId(commit))}`,
    moved && "somebody else pushed first",
    issue && `#${issue}${duplicate ? ", which was there already" : ""}`,
    merge,
    requested && code(requested),
    commentId && `comment ${commentId}`,
    checkRunId && `check run ${checkRunId}`,
    runs && counted(runs.length, "run"),
  ];
  return parts.filter(Boolean).join(", ") || "confirmed";
}
