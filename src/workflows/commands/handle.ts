import { accessOf } from "../../github/access.ts";
import type { RepositoryRef } from "../../github/client.ts";
import { readComment } from "../../github/comments.ts";
import { Refusal } from "../../github/errors.ts";
import { requestEffect } from "../../kernel/effects.ts";
import { eventsAbout, hasEvent, recordEvent } from "../../kernel/events.ts";
import { findGoal, lockGoal } from "../../kernel/goals.ts";
import { type Subject, subjectKey } from "../../kernel/subjects.ts";
import { lockName, type Tx, transact } from "../../kernel/transaction.ts";
import type { Intent } from "../../platform/documents.ts";
import { hintText } from "../../policy/commands/hints.ts";
import { type Command, parseCommands } from "../../policy/commands/parse.ts";
import { underCeiling } from "../../policy/goal/authority.ts";
import type { Goal } from "../../policy/goal/state.ts";
import { type Decision, type Given, givenLater, isOverruled } from "../../policy/superseded.ts";
import { redactSecrets } from "../../policy/text/secrets.ts";
import { paragraphs } from "../../policy/wording/list.ts";
import { CHAT_REPLIES, OPERATOR, REPLIES } from "../../policy/wording/replies.ts";
import { advance } from "../advance.ts";
import type { App } from "../app.ts";
import { type Delivery, type Order, repositoryOf } from "../delivery.ts";
import { dueEntries, handleEntries } from "../inbox.ts";
import { observe } from "../observe.ts";
import type { CommandContext, Reply } from "./context.ts";
import { approve, reject } from "./decide.ts";
import { resolveDependencies } from "./dependencies.ts";
import { examineOnly, plan } from "./examine-only.ts";
import { fix } from "./fix.ts";
import { describeReviewers } from "./reviewers.ts";
import { answerQuestion, pause, resume, retry, status, stop } from "./steer.ts";
import { forget, listPreferences, rate, remember } from "./teach.ts";
import { watch } from "./watch.ts";

type Setting = Omit<CommandContext, "tx" | "goal" | "later">;

/** Carries out the commands given on one issue or pull request, oldest first. */
export async function handleCommands(app: App, key: string): Promise<void> {
  const orders = (await dueEntries(app, "commands", key)).flatMap((entry) => {
    const delivery: Delivery = entry.facts;
    const { order, number } = delivery;
    const ref = repositoryOf(delivery);
    return order && number && ref ? [{ entry, order, number, ref }] : [];
  });
  orders.sort(
    (a, b) => Date.parse(a.order.at) - Date.parse(b.order.at) || (a.order.commentId ?? 0) - (b.order.commentId ?? 0),
  );
  for (const { entry, order, number, ref } of orders) {
    await handleEntries(app, [entry], async () => void (await handleOrder(app, ref, number, order, entry.received_at)));
  }
}

/** Gives the answer, which is empty for a command that simply worked. */
export async function handleOrder(
  app: App,
  ref: RepositoryRef,
  number: number,
  order: Order,
  receivedAt: Date,
): Promise<Reply> {
  if (await hasEvent(app.db, order.id)) return undefined;
  const subject = { repositoryId: ref.id, number };
  if (order.by !== OPERATOR && (await accessOf(app.github, ref, order.by)) !== "write") {
    // No reply: it would let anyone make the App write.
    await transact(app, (tx) =>
      recordEvent(tx, { id: order.id, kind: "command_refused", subject, data: { by: order.by } }),
    );
    return undefined;
  }
  const [{ repository, facts }, commands] = await Promise.all([
    observe(app, ref, number),
    withGuidance(app, ref, order),
  ]);
  if (!facts) throw new Refusal("There is no such issue or pull request, or Fixloop cannot see it.");

  const after = commands.find((command) => command.name === "fix")?.after ?? [];
  const dependencies = await resolveDependencies(app, repository, after, order.by);
  const wantsRanking = commands.some(({ name }) => name === "reviewers");
  const ranking = wantsRanking ? await describeReviewers(app, repository, number, facts) : undefined;
  return transact(app, (tx) =>
    carryOut(
      tx,
      {
        order,
        receivedAt,
        subject,
        facts,
        repository: underCeiling(repository, app.ceiling),
        dependencies,
        ranking,
        webUrl: app.github.webUrl,
      },
      commands,
    ),
  );
}

/** The commands stay those of the new comment; an edit since then can change only their guidance. */
async function withGuidance(
  app: App,
  ref: RepositoryRef,
  { commands, commentId, hasGuidance }: Order,
): Promise<Command[]> {
  const current = hasGuidance && commentId ? parseCommands(await readComment(app.github, ref, commentId)) : commands;
  return commands.map((command) => {
    if (!("guidance" in command)) return command;
    const isAlike = ({ name }: Command): boolean => name === command.name;
    const texts = current.filter(isAlike).flatMap((each) => ("guidance" in each ? each.guidance : []));
    // Lines of guidance add up, but each preference and each rating stands alone.
    const standsAlone = command.name === "remember" || command.name === "rate";
    const text = standsAlone ? texts[commands.filter(isAlike).indexOf(command)] : texts.join("\n");
    return { ...command, guidance: redactSecrets(text ?? "", app.secrets) };
  });
}

async function carryOut(tx: Tx, setting: Setting, commands: Command[]): Promise<Reply> {
  const { order, subject } = setting;
  await lockName(tx, subjectKey(subject));
  if (await hasEvent(tx.db, order.id)) return undefined;
  const lockedGoal = async (): Promise<Goal | undefined> => {
    const goal = await findGoal(tx.db, subject);
    return goal && lockGoal(tx, goal.id);
  };
  const later = givenLater(order, await handledOrders(tx, subject, await lockedGoal()));
  const standing = commands.filter((command) => !isOverruled(command, later));
  const replies = new Set<Reply>();
  const decisions: Decision[] = [];
  for (const command of standing) {
    const reply = await run({ ...setting, tx, later, goal: await lockedGoal() }, command);
    replies.add(reply);
    // A command that was refused overrules nothing. A stop counts even before there is anything to stop.
    if (!reply || command.name === "stop" || command.name === "resume")
      decisions.push({ name: command.name, gate: "gate" in command ? command.gate : undefined });
    const goal = await findGoal(tx.db, subject);
    if (goal) await advance(tx, goal.id);
  }
  const given: Given = { at: order.at, commentId: order.commentId, decisions };
  await recordEvent(tx, {
    id: order.id,
    kind: commands.length > 0 ? "command" : "no_follow_up",
    subject,
    data: { ...given, by: order.by },
  });
  const body = paragraphs(...replies);
  const intent = !order.direct && answer(setting, body, standing.length > 0);
  if (intent) await requestEffect(tx, subject, { key: `answer:${order.id}`, intent });
  return body;
}

/** Where the command was given. One that simply worked gets a reaction, or a word in chat. */
function answer({ order, repository, subject }: Setting, body: string, carriedOut: boolean): Intent | undefined {
  const { chat, commentId } = order;
  const text = body || CHAT_REPLIES.done(`${repository.full_name}#${subject.number}`);
  if (chat) return body || carriedOut ? { kind: "chat_reply", ...chat, text } : undefined;
  if (body) return { kind: "reply", body };
  return commentId && carriedOut ? { kind: "reaction", commentId } : undefined;
}

/** A goal takes commands both on its issue and on its pull request. */
async function handledOrders(tx: Tx, { repositoryId, number }: Subject, goal: Goal | undefined): Promise<Given[]> {
  const numbers = [number, goal?.number ?? number, goal?.pull_request ?? number];
  return (await eventsAbout(tx.db, repositoryId, numbers, "command")).map(({ data }) => data as unknown as Given);
}

function run(context: CommandContext, command: Command): Promise<Reply> | Reply {
  switch (command.name) {
    case "fix":
      return fix(context, command.guidance);
    case "diagnose":
    case "triage":
      return examineOnly(context, command.name, command.guidance);
    case "plan":
      return plan(context);
    case "answer":
      return answerQuestion(context, command.guidance);
    case "pause":
      return pause(context);
    case "resume":
      return resume(context);
    case "watch":
      return watch(context);
    case "approve":
      return approve(context, command.gate);
    case "reject":
      return reject(context, command.gate);
    case "retry":
      return retry(context);
    case "stop":
      return stop(context);
    case "status":
      return status(context);
    case "reviewers":
      return context.ranking;
    case "remember":
      return remember(context, command.guidance);
    case "preferences":
      return listPreferences(context);
    case "forget":
      return forget(context, command.id);
    case "rate":
      return rate(context, command.rating, command.guidance);
    case "help":
      return REPLIES.help();
    case "near_miss":
      return hintText(command.hint);
  }
}
