import { readFile } from "node:fs/promises";
import type { Window } from "../policy/chat/window.ts";
import type { Base } from "./base.ts";
import { type ChatProvider, PROVIDER_NAMES, type ProviderName } from "./chat.ts";
import { ChatFile } from "./file-schema.ts";
import type { LarkApp } from "./lark/client.ts";
import { parseYaml } from "./parse-yaml.ts";

export interface Chat {
  providers: ChatProvider[];
  /** The values to keep out of logs and of anything published. */
  secrets: string[];
  channelFor(provider: ProviderName, repositoryFullName: string): string | undefined;
  idOf(provider: ProviderName, login: string): string | undefined;
  /** In lower case. */
  loginOf(provider: ProviderName, chatId: string): string | undefined;
  window?: Window;
  base?: Base;
}

type Environment = Record<string, string | undefined>;
type Connection = { provider: ChatProvider; secrets: string[] };

/** Each imports its provider late, since the SDKs are large. */
const CONNECTORS: Record<ProviderName, (apiUrl: string, env: Environment) => Promise<Connection>> = {
  async lark(apiUrl, env): Promise<Connection> {
    const app = larkApp(apiUrl, env);
    const encryptKey = required(env, "LARK_ENCRYPT_KEY");
    const { larkProvider } = await import("./lark/lark.ts");
    return { provider: larkProvider({ ...app, encryptKey }), secrets: [app.appSecret, encryptKey] };
  },
  async slack(apiUrl, env): Promise<Connection> {
    const token = required(env, "SLACK_BOT_TOKEN");
    const signingSecret = required(env, "SLACK_SIGNING_SECRET");
    if (!token.startsWith("xoxb-")) {
      throw new Error("SLACK_BOT_TOKEN must be a bot's token, which begins with xoxb-; a user's token is refused");
    }
    const { slackProvider } = await import("./slack/slack.ts");
    return { provider: slackProvider({ apiUrl, token, signingSecret }), secrets: [token, signingSecret] };
  },
};

/** Reads the operator's chat file, and makes no call to a provider. Without a path there is no chat. */
export async function loadChat(path: string | undefined, env: Environment): Promise<Chat> {
  const file = path ? await readChatFile(path) : ChatFile.parse({});
  const connections: Connection[] = [];
  for (const name of PROVIDER_NAMES) {
    if (file[name] && !isOnlyForBase(file[name])) connections.push(await CONNECTORS[name](file[name].api_url, env));
  }
  const board = await connectBase(file, env);
  const people = new Map(Object.entries(file.people));
  return {
    providers: connections.map(({ provider }) => provider),
    secrets: [...new Set([...connections.flatMap(({ secrets }) => secrets), ...(board?.secrets ?? [])])],
    channelFor(provider, repositoryFullName): string | undefined {
      const { channel, channels = new Map<string, string>() } = file[provider] ?? {};
      const repository = repositoryFullName.toLowerCase();
      return channels.get(repository) ?? channels.get(repository.replace(/\/.*/, "")) ?? channel;
    },
    idOf: (provider, login) => people.get(login.toLowerCase())?.[provider],
    loginOf: (provider, chatId) => [...people].find(([, ids]) => ids[provider] === chatId)?.[0],
    ...(file.window && { window: file.window }),
    ...(board && { base: board.base }),
  };
}

/** A `lark` section with a Base and no channel asks for no bot. */
function isOnlyForBase(section: NonNullable<ChatFile[ProviderName]>): boolean {
  return "base" in section && !section.channel && section.channels.size === 0;
}

async function connectBase(
  { lark }: ChatFile,
  env: Environment,
): Promise<{ base: Base; secrets: string[] } | undefined> {
  if (!lark?.base) return undefined;
  const app = larkApp(lark.api_url, env);
  const { larkBase } = await import("./lark/base.ts");
  return { base: larkBase(app, lark.base.app_token, lark.base.private), secrets: [app.appSecret] };
}

function larkApp(apiUrl: string, env: Environment): LarkApp {
  const appId = required(env, "LARK_APP_ID");
  if (!appId.startsWith("cli_")) throw new Error("LARK_APP_ID must be an app's id, which begins with cli_");
  return { apiUrl, appId, appSecret: required(env, "LARK_APP_SECRET") };
}

async function readChatFile(path: string): Promise<ChatFile> {
  const text = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
    throw new Error(`The chat file ${path} cannot be read (${error.code})`);
  });
  const outcome = parseYaml(text, ChatFile);
  if ("problems" in outcome) throw new Error([`The chat file ${path} is not valid:`, ...outcome.problems].join("\n"));
  return outcome.value;
}

function required(env: Environment, name: string): string {
  const value = env[name]?.trim();
  if (!value) throw new Error(`${name} is not set, and the chat file names a provider that needs it`);
  return value;
}
