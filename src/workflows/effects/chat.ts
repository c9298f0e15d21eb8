import type { ChatProvider } from "../../chat/chat.ts";
import { Refusal } from "../../github/errors.ts";
import { preferencesOf, recordPreferenceUse, reviewerSummaryOf } from "../../kernel/preferences.ts";
import { transact } from "../../kernel/transaction.ts";
import { digest } from "../../platform/digest.ts";
import type { Receipt } from "../../platform/documents.ts";
import { nextOpening } from "../../policy/chat/window.ts";
import { agreedHours } from "../../policy/memory/preferences.ts";
import { withReviewerSummary } from "../../policy/memory/wording.ts";
import { chatRequest } from "../../policy/wording/reviewers.ts";
import { observe } from "../observe.ts";
import type { Handler, IntentTo, Job, Send } from "./handler.ts";
import { pullRequestOf } from "./upkeep.ts";

type ChatJob = Job<IntentTo<"chat_request" | "chat_reply">>;
type Message = Parameters<ChatProvider["send"]>[0];

export const chatAsk: Handler<IntentTo<"chat_request">> = { find, prepare: prepareAsk, notBefore: windowOpening };
export const chatReply: Handler<IntentTo<"chat_reply">> = {
  find,
  prepare,
  notBefore: ({ app }) => app.clock(),
  remains: (intent) => ({ ...intent, channel: "", replyTo: "" }),
};

/** Receipts hold only this digest of a message's id. A reply in its thread is matched by it. */
export function messageDigest(provider: string, id: string): string {
  return digest([provider, id]);
}

/** Of the maintainers' window, or else the operator's. */
async function windowOpening({ app, repository, effect }: Job): Promise<Date> {
  const preferences = await preferencesOf(app.db, repository.id, ["hours"]);
  const preferred = agreedHours(preferences);
  if (preferred) {
    const subject = { repositoryId: repository.id, number: effect.number };
    const use = { subject, goalId: effect.goal_id ?? undefined, on: effect.key };
    await transact(app, (tx) => recordPreferenceUse(tx, use, preferences));
  }
  return nextOpening(preferred ?? app.chat.window, app.clock());
}

async function compose(job: ChatJob): Promise<{ provider: ChatProvider; message: Message }> {
  const { app, repository, effect, intent } = job;
  const provider = app.chat.providers.find(({ name }) => name === intent.provider);
  if (!provider) throw new Refusal(`${intent.provider} is no longer configured.`);
  if (intent.kind === "chat_reply")
    return {
      provider,
      message: { key: effect.key, channel: intent.channel, replyTo: intent.replyTo, text: intent.text },
    };

  const [channel, mention] = [
    app.chat.channelFor(provider.name, repository.full_name),
    app.chat.idOf(provider.name, intent.login),
  ];
  if (!channel || !mention)
    throw new Refusal(`The reviewer or the repository is no longer mapped in ${provider.name}.`);
  const number = await pullRequestOf(job);
  const request = chatRequest(
    `${repository.full_name}#${number}`,
    `${app.github.webUrl}/${repository.full_name}/pull/${number}`,
  );
  const text = withReviewerSummary(
    request,
    effect.goal_id ? await reviewerSummaryOf(app.db, effect.goal_id) : undefined,
  );
  return { provider, message: { key: effect.key, channel, mention, text } };
}

async function find(job: ChatJob): Promise<Receipt | undefined> {
  const { provider, message } = await compose(job);
  const id = await provider.find(message, job.effect.created_at);
  return id === undefined ? undefined : readBack(provider, message, id);
}

async function prepare(job: ChatJob): Promise<Send> {
  const { provider, message } = await compose(job);
  return async () => readBack(provider, message, await provider.send(message));
}

async function prepareAsk(job: ChatJob): Promise<Send> {
  // The review may have come while the message waited. If GitHub cannot say, that must not hold chat up.
  await observe(job.app, job.repository, await pullRequestOf(job)).catch(() => {});
  return prepare(job);
}

async function readBack(provider: ChatProvider, message: Message, id: string): Promise<Receipt> {
  await provider.confirm(id, message);
  return { message: messageDigest(provider.name, id) };
}
