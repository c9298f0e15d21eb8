import type { Stage } from "../../protocol/status.ts";

export const STAGE_NAMES: Record<Stage, string> = {
  waiting: "Waiting",
  queued: "Queued",
  working: "Working",
  verifying: "Verifying",
  needs_decision: "Needs a decision",
  paused: "Paused",
  ci_pending: "Waiting for checks",
  ci_failed: "Checks failed",
  changes_requested: "Changes requested",
  conflicted: "In conflict with the base",
  review_wait: "Ready for review",
  merge_ready: "Ready to merge",
  merged: "Merged",
  closed: "Closed",
  commented: "Commented",
  triaged: "Triaged, no patch",
  stopped: "Stopped",
};
