import type { TurnRow } from "../../kernel/leases.ts";
import { digest } from "../../platform/digest.ts";
import type { Change, Rulings } from "../../platform/documents.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { breaches } from "../../policy/patch/limits.ts";
import { inspectPatch } from "../../policy/proof/inspect.ts";
import { leaksInPatch, leaksInResult } from "../../policy/proof/leaks.ts";
import { missingFields, type Routing, route } from "../../policy/route.ts";
import { type AgentSubmission, MAX_PATCH_BYTES } from "../../protocol/result.ts";
import { type App, withMirror } from "../app.ts";
import { noteBoundaryRefusal } from "../metrics/evidence.ts";
import { TurnError } from "./errors.ts";

/** What follows from a submission. `progress` is the same for two turns that brought the same thing. */
export type Finding = { progress: string } & (
  | Exclude<Routing, { next: "verify" }>
  | { next: "verify"; change: Change; doubts: string[]; patch: Uint8Array; files: string[] }
  /** `clean`: the text may be kept. */
  | { next: "repair"; reasons: string[]; clean: boolean }
);

/** Scans, routes and inspects a submission in memory, so that nothing is stored before it is known to be clean. */
export async function examine(
  app: App,
  repository: Repository,
  turn: TurnRow,
  revision: string,
  submission: AgentSubmission,
  { shown = {} }: Rulings,
): Promise<Finding> {
  const { result, localPaths } = submission;
  const { config } = repository;
  const followUp = turn.kind === "follow_up";
  const only = turn.kind === "diagnose" || turn.kind === "triage" ? turn.kind : undefined;
  const dispositions = result.dispositions
    ?.filter(({ id }) => Object.hasOwn(shown, id))
    .map(({ disposition }) => disposition);
  const missing = missingFields({ result, followUp, only });
  if (missing.length > 0) throw new TurnError("invalid_result", missing.join("\n"));
  const sent = Buffer.from(submission.patch, submission.patchEncoding);
  if (sent.length > MAX_PATCH_BYTES) {
    throw new TurnError("too_large", `patch: It has ${sent.length} bytes, and the limit is ${MAX_PATCH_BYTES}`);
  }

  const hidden = { secrets: app.secrets, folders: localPaths };
  const repair = (reasons: string[], clean: boolean, progress = digest(reasons)): Finding => ({
    next: "repair",
    reasons,
    clean,
    progress,
  });
  const refuse = async (...finding: Parameters<typeof repair>): Promise<Finding> => {
    await noteBoundaryRefusal(app, turn);
    return repair(...finding);
  };
  const leaks = leaksInResult(result, hidden);
  if (leaks.length > 0) return refuse(leaks, false);
  const routing = route({ result, followUp, only, dispositions, hasPatch: sent.length > 0, revision, config });
  if (routing.next !== "verify") return { ...routing, progress: digest([routing, revision]) };

  const applied = await withMirror(app, repository, (mirror) => mirror.apply(revision, sent));
  if ("problem" in applied) return repair([applied.problem], true);
  const leaked = leaksInPatch(applied.files, hidden);
  if (leaked.length > 0) return refuse(leaked, true, applied.tree);
  const inspection = inspectPatch(applied, result, config, { followUp, merging: turn.merge_head !== null });
  if ("faults" in inspection) {
    const outOfBounds = breaches(applied.files, config.limits).length > 0;
    return (outOfBounds ? refuse : repair)(inspection.faults, true, applied.tree);
  }
  const files = applied.files.map(({ path }) => path);
  return { next: "verify", ...inspection, files, patch: applied.patch, progress: applied.tree };
}
