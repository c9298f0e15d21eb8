import type { GateKind } from "../../protocol/gate.ts";
import { commandReference, quoted } from "../commands/table.ts";
import type { Question } from "../goal/question.ts";
import type { Step } from "../goal/step.ts";
import { code } from "../text/markdown.ts";
import { questionText } from "./gates.ts";
import { bullets, paragraphs } from "./list.ts";

/** Who gives the commands that come through the API. No login can be this. */
export const OPERATOR = "the operator";

/** Templated answers to commands. None repeats the commenter's text or carries a live command. */
export const REPLIES = {
  help: (): string =>
    paragraphs(
      "Fixloop takes these commands from people with write access, at the start of a line.",
      commandReference(),
    ),
  status: ({ stage, reasons, questions }: Step, statusUrl: string | undefined): string =>
    paragraphs(
      [`Stage: \`${stage}\`.`, reasons[0], ...questions.map(questionText)].filter(Boolean).join(" "),
      statusUrl && `The [status comment](${statusUrl}) has the details.`,
    ),
  noGoal: (): string => "Fixloop has no work here. Comment `/fixloop fix` on an issue to start.",
  foreignPullRequest: (): string =>
    "Fixloop did not open this pull request. Comment `/fixloop watch` first, to have it look after it.",
  issueClosed: (): string => "This issue is closed, so nothing was started. Reopen it and comment again.",
  pullRequestEnded: (issue: number): string =>
    `This pull request is no longer open. To start again, comment \`/fixloop fix\` on #${issue}.`,
  alreadyEnded: (): string => "The work here has already ended. Comment `/fixloop retry` to start again.",
  alreadyOpen: (pullRequest: number): string =>
    `Pull request #${pullRequest} is open for this issue. For one more turn, comment \`/fixloop fix <guidance>\` there.`,
  alreadyStarted: (): string =>
    "The work has already begun, so it cannot wait now. Comment `/fixloop stop` first, then give the dependencies again.",
  nothingToRetry: (): string => "Nothing here has failed, so there is nothing to retry.",
  noGate: (kind: GateKind | undefined): string => `No ${kind ? `\`${kind}\` ` : ""}gate is open here.`,
  gateOpenedLater: (): string =>
    "That was written before the current question was asked, so it was not taken as the answer.",
  cannotApprove: (closesBy: "config" | "cause"): string =>
    `A command cannot settle this: ${closesBy === "config" ? "`.github/fixloop.yml` has to change first" : "the gate closes once its cause has gone"}.`,
  heldByGate: (): string =>
    "A finished change waits at a gate; the status comment says what it needs. For a new turn instead, add guidance.",
  unpushable: (why: string): string => `No turn was started, as it could not end in a push. ${why}`,
  watchingOnly: (why: string): string => `Fixloop will report on this pull request, but cannot mend it. ${why}`,
  watchOnIssue: (): string =>
    "`/fixloop watch` is for pull requests. To have this issue fixed, comment `/fixloop fix`.",
  reviewersElsewhere: (): string => "`/fixloop reviewers` is for open pull requests.",
  brokenConfig: (problems: string[]): string =>
    paragraphs("`.github/fixloop.yml` has to be mended first.", bullets(problems)),
  noRanking: (why: string): string => `The reviewers could not be ranked: ${code(why)}`,
  notOpen: (): string => "This pull request is not open, so there is nothing to watch.",
  unknownDependency: (position: number): string =>
    `Nothing was started: the dependency in place ${position} of that list does not exist, or you or Fixloop cannot see it.`,
  issuesOnly: (name: string): string => `${quoted(name)} is for issues that have no pull request of Fixloop's yet.`,
  otherWork: (mode: string): string =>
    `${quoted(mode)} is under way here. Wait for it to end, or comment \`/fixloop stop\` first.`,
  noComments: (): string => "No turn was started: `authority.comment` is `deny`, so a diagnosis could not be posted.",
  noQuestion: (): string => "No question is open here. To steer the work, comment `/fixloop fix <guidance>`.",
  notPaused: (): string => "The work here is not paused.",
  pausedByOperator: (scope: string): string =>
    `The operator has paused the whole ${scope}, and only they can resume it.`,
  reminder: (requestedBy: string, question: Question): string =>
    [
      /^[\w-]+$/.test(requestedBy) && `@${requestedBy}`,
      `Fixloop still waits for a decision. ${questionText(question)} The status comment has the details.`,
    ]
      .filter(Boolean)
      .join(" "),
  cycle: (): string => "Nothing was started: this issue would end up waiting for itself.",
};

export const CHAT_REPLIES = {
  done: (where: string): string => `Done for ${where}. Its status comment on GitHub shows what follows.`,
  noGoal:
    "Name one pull request that Fixloop looks after, by its link or as owner/repo#12, or reply in its thread without naming another.",
  unclear:
    'Nothing was done. Say "fix" and what should change, in up to 2,000 characters, or "approve", "reject" or "no follow-up".',
};
