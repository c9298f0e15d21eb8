import type { ChatProvider } from "../chat/chat.ts";
import { effectThatSent } from "../kernel/effects.ts";
import { findGoal } from "../kernel/goals.ts";
import { addEntries, knownEntries } from "../kernel/inbox.ts";
import { findRepositoryByName, repositoryById } from "../kernel/repositories.ts";
import { subjectKey } from "../kernel/subjects.ts";
import { wake } from "../kernel/transaction.ts";
import { digest } from "../platform/digest.ts";
import { parseChatRequest } from "../policy/chat/request.ts";
import type { Command } from "../policy/commands/parse.ts";
import type { Goal } from "../policy/goal/state.ts";
import { redactSecrets } from "../policy/text/secrets.ts";
import { CHAT_REPLIES } from "../policy/wording/replies.ts";
import type { App } from "./app.ts";
import type { Delivery } from "./delivery.ts";
import { messageDigest } from "./effects/chat.ts";

type Message = NonNullable<Awaited<ReturnType<ChatProvider["receive"]>>["message"]>;
type Parsed = ReturnType<typeof parseChatRequest>;

/** Stores a verified message as a command, which then takes the same path, and the same check of access, as a comment. */
export async function acceptChatMessage(app: App, provider: ChatProvider, message: Message): Promise<void> {
  const by = app.chat.loginOf(provider.name, message.sender);
  const id = `chat:${digest([provider.name, message.channel, message.id])}`;
  if (!by || (await knownEntries(app.db, [id])).length > 0) return;

  const { target, request } = parseChatRequest(message.text);
  const goal = await goalMeant(app, provider, message, target);
  const thread = { channel: message.channel, replyTo: message.replyTo ?? message.id };
  const now = app.clock();
  if (!goal || request.kind === "unclear") {
    await addEntries(app.db, [{ id, queue: null, subject: "", facts: {}, received_at: now, due_at: null }]);
    // Nothing follows from such a message, so its hint is sent once and is not tracked.
    provider
      .send({ key: id, ...thread, text: goal ? CHAT_REPLIES.unclear : CHAT_REPLIES.noGoal })
      .catch((err: unknown) => app.log.warn({ err }, "Could not answer a chat message"));
    return;
  }
  const { id: repositoryId, node_id, full_name, installation_id } = await repositoryById(app.db, goal.repository_id);
  const number = goal.pull_request ?? goal.number;
  const facts: Delivery = {
    installationId: installation_id,
    repository: { id: repositoryId, node_id, full_name },
    number,
    order: {
      id,
      by,
      at: message.at.toISOString(),
      commands: commandsFor(app, request),
      hasGuidance: false,
      chat: { provider: provider.name, ...thread },
    },
  };
  const subject = subjectKey({ repositoryId, number });
  await addEntries(app.db, [{ id, queue: "commands", subject, facts, received_at: now, due_at: now }]);
  wake(app, "commands", subject);
}

async function goalMeant(
  { db }: App,
  provider: ChatProvider,
  { replyTo }: Message,
  target: Parsed["target"],
): Promise<Goal | undefined> {
  if (target === "several") return undefined;
  const effect = replyTo ? await effectThatSent(db, messageDigest(provider.name, replyTo)) : undefined;
  const ofThread = effect && (await findGoal(db, { repositoryId: effect.repository_id, number: effect.number }));
  if (!target) return ofThread;
  const repository = await findRepositoryByName(db, target.repository);
  const named = repository && (await findGoal(db, { repositoryId: repository.id, number: target.number }));
  // Under one pull request, a message that names another could mean either.
  return !ofThread || ofThread.id === named?.id ? named : undefined;
}

function commandsFor(app: App, request: Parsed["request"]): Command[] {
  if (request.kind === "correction")
    return [{ name: "fix", after: [], guidance: redactSecrets(request.guidance, app.secrets) }];
  return request.kind === "approve" || request.kind === "reject" ? [{ name: request.kind, gate: request.gate }] : [];
}
