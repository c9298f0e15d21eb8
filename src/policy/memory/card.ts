import { digest } from "../../platform/digest.ts";
import type { SubjectFacts } from "../../platform/documents.ts";
import type { Row } from "../../platform/schema.ts";
import type { CardContent, Lesson } from "../../protocol/memory.ts";
import type { Goal, Repository } from "../goal/state.ts";
import { firstFew } from "../wording/list.ts";

/** A patch that reached the pull request, with its draft if it has one. */
export type PublishedPatch = Pick<Row<"proposals">, "change" | "proof" | "waiver" | "commit_id"> & {
  drafted: boolean;
  lesson: Partial<Lesson> | null;
};

export interface Finished {
  goal: Pick<Goal, "ending" | "tracking" | "acceptance">;
  repository: Pick<Repository, "config" | "default_branch">;
  pullRequest: SubjectFacts | undefined;
  /** The issue's, if it is fit to keep. It stands in for a symptom that the agent did not give. */
  title?: string;
  /** Oldest first. */
  patches: PublishedPatch[];
}

/** A card but for its files' digests. */
export type CardPlan = Omit<CardContent, "files"> & { paths: string[] };

const MOST_FILES = 50;
const MOST_AMENDMENTS = 3;

/** The card that a finished goal has earned, or why it has earned none. */
export function planCard({ goal, repository, pullRequest, title, patches }: Finished): CardPlan | { refusal: string } {
  if (!repository.config.memory.write_back) return { refusal: "Write-back is off." };
  if (goal.ending?.outcome !== "merged" || pullRequest?.kind !== "pull_request" || !pullRequest.mergeCommit)
    return { refusal: "The fix was not merged." };
  if (pullRequest.baseBranch !== repository.default_branch)
    return { refusal: "The fix was not merged into the default branch." };

  const [opening, ...followUps] = patches;
  const strength = opening?.proof?.strength;
  if ((strength !== "regression" && strength !== "load_failure") || patches.some(({ waiver }) => waiver))
    return { refusal: "The fix was not proven by a regression test." };
  // Once a maintainer has released the goal from that test, a later proof says nothing of the fix.
  const tests = opening?.change?.tests ?? [];
  if (!tests.every((test) => goal.acceptance?.tests.includes(test)))
    return { refusal: "The regression test no longer had to pass when the fix was merged." };
  const { head } = pullRequest;
  const foreign = goal.tracking?.foreignHead;
  if (!patches.some(({ commit_id }) => commit_id === head) && !(foreign?.head === head && foreign.failure === null))
    return { refusal: "The head that was merged had not passed the regression test." };
  const lesson = opening?.lesson;
  if (!lesson?.summary) return { refusal: "The agent's account of the fix was not fit to keep." };

  // A review may have changed the repair.
  const amendments = followUps.flatMap((each) => (each.lesson ? `Then: ${each.lesson.summary}` : []));
  const repair = [lesson.repair, ...amendments.slice(-MOST_AMENDMENTS)].filter(Boolean).join("\n");
  const changed = [...new Set(patches.flatMap(({ change }) => change?.files ?? []))].sort();
  // Test files grow all the time, which says nothing against the fix.
  const sources = changed.filter((path) => !goal.acceptance?.testFiles?.includes(path));
  const before = strength === "regression" ? "failed" : "could not load";
  return {
    ...(title && { symptom: title }),
    ...lesson,
    summary: lesson.summary,
    ...(repair && { repair }),
    confidence: strength === "regression" ? (lesson.confidence ?? "medium") : "low",
    validation: `${firstFew(tests).join(", ")} ${before} before the fix, and passed with it.`,
    revision: pullRequest.mergeCommit,
    paths: (sources.length > 0 ? sources : changed).slice(0, MOST_FILES),
  };
}

export function cardId(content: CardContent): string {
  return `c-${digest(Object.entries(content).sort()).slice(0, 12)}`;
}

/** The cited files that are no longer as the card knew them. */
export function changedFiles({ files }: Pick<CardContent, "files">, blobs: Map<string, string>): string[] {
  return files.filter(({ path, digest: known }) => (blobs.get(path) ?? null) !== known).map(({ path }) => path);
}

/** What a card is found by. Where it does not apply is left out, or it would be found for just that. */
export function cardText(card: CardContent): { title: string; gist: string; body: string } {
  const lines = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join("\n");
  return {
    title: lines(card.symptom ?? card.summary, card.keywords),
    gist: lines(card.symptom && card.summary, card.reproduction, card.rootCause),
    body: lines(card.invariant, card.repair, card.appliesTo, ...card.files.map(({ path }) => path)),
  };
}
