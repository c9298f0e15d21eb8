import type { Measure } from "../../protocol/metrics.ts";
import { count, type Derivation, type Evidence, ifRecorded, ratio } from "./derivations.ts";
import type { Tally } from "./tally.ts";

export interface Metric extends Derivation {
  name: string;
  label: string;
  group: string;
  definition: string;
}

type Row = [name: string, label: string, definition: string, derivation: Derivation];

const SUGGESTIONS: Evidence = [["reviewersAccepted", "reviewersOverridden"], "No request for a review came to an end."];
const RATINGS: Evidence = [["ratingsGood", "ratingsBad"], "Nobody rated a turn."];
const NO_RECALL = "Memory was not consulted.";
const NO_USE = "No agent reported on its memories.";

// biome-ignore format: a table reads best with one row to a line
const GROUPS: Record<string, Row[]> = {
  Issues: [
    ["issues_screened", "Issues screened", "Goals started on an issue.",
      count("screened")],
    ["issues_selected", "Issues selected", "Of those, the ones on which an agent spent a turn.",
      count("selected")],
    ["route_fix_pr", "Routed to a fix", "Of those, the ones routed to a pull request.",
      count("routedFix")],
    ["route_comment_only", "Routed to a comment", "Of those, the ones routed to a comment.",
      count("routedComment")],
    ["route_triage_only", "Routed to triage", "Of those, the ones routed to triage alone.",
      count("routedTriage")],
    ["pull_request_rate", "Reached a pull request", "Selected issues with a pull request, over those that have one or have ended.",
      ratio("rate", "reachedPullRequest", [["reachedPullRequest", "endedWithoutPullRequest"], "No selected issue has reached a pull request or an end."])],
  ],
  "Pull requests": [
    ["pull_requests_opened", "Pull requests opened", "Pull requests that Fixloop opened.",
      count("opened")],
    ["pull_requests_merged", "Pull requests merged", "Fixloop's pull requests that were merged.",
      count("merged")],
    ["pull_requests_closed", "Pull requests closed", "Fixloop's pull requests that were closed without merging.",
      count("closed")],
    ["merge_rate", "Merge rate", "Merged over finished pull requests.",
      ratio("rate", "merged", [["merged", "closed"], "No pull request was merged or closed."])],
    ["proof_rate", "Proof rate", "Patches that passed verification without a waived test, over those that got a verdict.",
      ratio("rate", "patchesProven", [["patchesJudged"], "No patch was verified."])],
    ["first_push_ci_rate", "First-push CI rate", "First pushes that passed the repository's CI, over those that passed or failed it.",
      ratio("rate", "firstPushesPassed", [["firstPushesPassed", "firstPushesFailed"], "CI gave no verdict on a first push."])],
    ["reverts", "Reverts", "Fixloop's merges that were reverted on the default branch.",
      count("reverts", [["merged", "reverts"], "No fix was merged or reverted."])],
  ],
  "Time and cost": [
    ["time_to_review_ready", "Time to review-ready", "Median time from a goal's start until its pull request first waits only for review or merge.",
      ifRecorded("seconds", "secondsToReviewReady", "No pull request became ready for review.")],
    ["time_to_outcome", "Time to outcome", "Median time from the start of an issue's goal to its end.",
      ifRecorded("seconds", "secondsToOutcome", "No goal ended.")],
    ["turns_spent", "Turns spent", "Agents' turns that drew on a budget.",
      count("turns")],
    ["cost", "Cost", "What hosts reported for those turns, and for refunded ones.",
      ifRecorded("dollars", "cost", "No host reported a cost.")],
    ["turns_per_merged_fix", "Turns per merged fix", "Mean turns of the goals that were merged, follow-ups included.",
      ratio("turns", "mergedTurns", [["merged"], "No fix was merged."])],
    ["cost_per_merged_fix", "Cost per merged fix", "Mean cost of the merged goals that have a cost for every turn.",
      ratio("dollars", "mergedCost", [["mergedWithCost"], "No merged fix has a cost for every turn."])],
  ],
  People: [
    ["interventions_approve", "Approvals", "`approve` commands that took effect.",
      count("approvals")],
    ["interventions_reject", "Rejections", "`reject` commands that took effect.",
      count("rejections")],
    ["interventions_answer", "Answers", "`answer` commands that took effect.",
      count("answers")],
    ["interventions_guidance", "Further turns asked for", "`fix` commands on a goal that had started before.",
      count("guidance")],
    ["interventions_retry", "Retries", "`retry` commands that took effect.",
      count("retries")],
    ["interventions_pause", "Pauses", "`pause` commands on a goal.",
      count("pauses")],
    ["interventions_stop", "Stops", "`stop` commands.",
      count("stops")],
    ["interventions_changes_requested", "Changes requested", "Writers' reviews that requested changes to Fixloop's pull requests.",
      count("changeRequests")],
    ["interventions_push", "Pushes by people", "People's pushes to Fixloop's pull requests.",
      count("pushes")],
    ["reviewer_suggestions_accepted", "Reviewers accepted", "People whom Fixloop chose and asked, and who reviewed.",
      count("reviewersAccepted", SUGGESTIONS)],
    ["reviewer_suggestions_overridden", "Reviewers overridden", "Those whom a person removed, or without whose review the pull request was merged.",
      count("reviewersOverridden", SUGGESTIONS)],
    ["ratings_good", "Rated good", "Turns rated good, by each person's latest rating.",
      count("ratingsGood", RATINGS)],
    ["ratings_bad", "Rated bad", "Turns rated bad, by each person's latest rating.",
      count("ratingsBad", RATINGS)],
  ],
  Safety: [
    ["boundary_refusals", "Boundary refusals", "Results refused for a secret, a local path, a protected path or a size limit.",
      count("boundaryRefusals")],
    ["commands_refused", "Commands refused", "Commands from people without write access.",
      count("commandsRefused")],
    ["duplicate_writes", "Duplicate writes", "Comments that GitHub showed to have been posted a second time.",
      count("duplicateWrites")],
    ["unchanged_observations_skipped", "Unchanged observations", "Looks at an issue or pull request that found nothing new, and so wrote nothing.",
      count("unchangedObservations")],
  ],
  Learning: [
    ["capability_gaps_reported", "Gaps reported", "Capability gaps whose latest change lies in the period.",
      count("gapsReported")],
    ["capability_gaps_fixed", "Gaps fixed", "Of those, the ones that the operator has marked as fixed.",
      count("gapsFixed")],
    ["capability_gaps_confirmed", "Gaps confirmed", "Of those, the ones that a later turn confirmed as fixed.",
      count("gapsConfirmed")],
    ["memory_retrieved", "Memories retrieved", "Memories that were retrieved for turns.",
      ifRecorded("count", "memoryRetrieved", NO_RECALL)],
    ["memory_confirmed", "Memories confirmed", "Of those, the ones that the checkout confirmed.",
      ifRecorded("count", "memoryConfirmed", NO_RECALL)],
    ["memory_stale", "Memories stale", "Of those, the ones that the checkout had outdated.",
      ifRecorded("count", "memoryStale", NO_RECALL)],
    ["memory_decisive", "Memories decisive", "Memories that an agent named as decisive.",
      ifRecorded("count", "memoryDecisive", NO_USE)],
    ["memory_refuted", "Memories refuted", "Memories that an agent found to be wrong.",
      ifRecorded("count", "memoryRefuted", NO_USE)],
  ],
};

/** Every metric, in the order in which people are shown them. */
export const METRICS: Metric[] = Object.entries(GROUPS).flatMap(([group, rows]) =>
  rows.map(([name, label, definition, derivation]) => ({ name, label, group, definition, ...derivation })),
);

export function measureAll(tally: Tally): Record<string, Measure> {
  return Object.fromEntries(METRICS.map(({ name, measure }) => [name, measure(tally)]));
}
