import { z } from "zod";
import { WindowSection } from "../policy/chat/window-section.ts";
import { PROVIDER_NAMES } from "./chat.ts";

type ProviderKeys = {
  api_url: z.ZodType<string>;
  channel: z.ZodOptional<z.ZodString>;
  channels: z.ZodType<Map<string, string>>;
};

const ApiUrl = z
  .url({ protocol: /^https?$/, error: "must be an https:// address", abort: true })
  .transform((text) => new URL(text))
  .refine(
    ({ protocol, hostname }) => protocol === "https:" || /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname),
    "must be an https:// address, since the bot's secrets are sent there",
  )
  .transform(({ href }) => href.replace(/\/+$/, ""));

const Place = z.string().regex(/^[\w-]+(?:\/[\w.-]+)?$/, "must be an owner or owner/repository");
const Login = z.string().regex(/^[\w-]+$/, "must be a GitHub login");

function id(shape: RegExp, what: string): z.ZodString {
  return z.string().trim().regex(shape, `must be ${what}, not a name`);
}

/** A heading with nothing under it is an empty section. */
function section<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.preprocess((value) => value || {}, schema);
}

function provider(defaultApiUrl: string, channel: z.ZodString): z.ZodObject<ProviderKeys, z.core.$strict> {
  return z.strictObject({
    api_url: ApiUrl.default(defaultApiUrl),
    channel: channel.optional(),
    channels: section(z.record(Place, channel))
      .default({})
      .transform((channels) => new Map(Object.entries(channels))),
  });
}

/** A Base in a wiki has a token of its own, which is not the one in its address. */
const AppToken = z
  .string()
  .trim()
  .transform((text) => /^https:\/\/[^/]+\/base\/(\w+)/.exec(text)?.[1] ?? text)
  .pipe(z.string().regex(/^\w{10,100}$/, "must be a Base's token, or its address with /base/ in it"));

/** A list, or names set apart by commas. */
const Places = z.preprocess(
  (value) => (typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : value),
  z.array(z.string().toLowerCase().pipe(Place), "must be a list of owners or repositories"),
);

const BaseSection = section(z.strictObject({ app_token: AppToken, private: Places.default([]) }));

const Person = z.strictObject({
  lark: id(/^ou_\w+$/, "an open id such as ou_7d8a6e6d").optional(),
  slack: id(/^[UW][A-Z\d]+$/, "a member id such as U024BE7LH").optional(),
});

const People = z.record(Login, Person).superRefine((people, context) => {
  for (const name of PROVIDER_NAMES) {
    const owners = new Map<string, string>();
    for (const [login, { [name]: chatId }] of Object.entries(people)) {
      if (!chatId) continue;
      const owner = owners.get(chatId);
      if (owner) context.addIssue({ code: "custom", path: [login, name], message: `is also the id of ${owner}` });
      else owners.set(chatId, login);
    }
  }
});

export const ChatFile = z.strictObject({
  lark: provider("https://open.larksuite.com", id(/^oc_\w+$/, "a chat id such as oc_a0553eda"))
    .extend({ base: BaseSection.optional() })
    .optional(),
  slack: provider("https://slack.com/api", id(/^[CG][A-Z\d]+$/, "a channel id such as C024BE91L")).optional(),
  people: section(People).default({}),
  window: WindowSection.optional(),
});
export type ChatFile = z.infer<typeof ChatFile>;
