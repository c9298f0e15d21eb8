import { randomBytes } from "node:crypto";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { larkStandIn } from "../chat/stand-ins/lark.ts";
import { CHANNELS, type Fault, Room, type Said } from "../chat/stand-ins/room.ts";
import { slackStandIn } from "../chat/stand-ins/slack.ts";

export { BOT_IDS, CHANNELS } from "../chat/stand-ins/room.ts";

type Provider = "lark" | "slack";
export type ChatStandIns = Awaited<ReturnType<typeof startChatStandIns>>;

/** Lark and Slack on one loopback port. `clock` dates their messages and signatures. */
export async function startChatStandIns(clock = () => new Date()) {
  const secret = () => randomBytes(16).toString("hex");
  const env = {
    SLACK_BOT_TOKEN: `${"xox"}b-${secret()}`,
    SLACK_SIGNING_SECRET: secret(),
    LARK_APP_ID: `cli_${secret()}`,
    LARK_APP_SECRET: secret(),
    LARK_ENCRYPT_KEY: secret(),
  };
  const rooms = { lark: new Room(clock), slack: new Room(clock) };
  const services = { lark: larkStandIn(rooms.lark, env), slack: slackStandIn(rooms.slack, env) };
  const app = new Hono().route("/open-apis", services.lark.app).route("/api", services.slack.app);
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await new Promise((resolve) => server.once("listening", resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    env,
    origin,
    rooms,
    services,
    /** Both providers with a default channel; `extra` adds top-level keys such as `people` and `window`. */
    configYaml: (extra = "") =>
      [
        `lark: { api_url: "${origin}", channel: ${CHANNELS.lark} }`,
        `slack: { api_url: "${origin}/api/", channel: ${CHANNELS.slack} }`,
        extra,
      ].join("\n"),
    /** What the bot has sent, with each text as a reader sees it but for its mentions. */
    messages: (provider: Provider) =>
      rooms[provider].posts
        .filter(({ fromBot }) => fromBot)
        .map(({ id, channel, text, mentions, replyTo }) => ({
          id,
          channel,
          text,
          mentions,
          ...(replyTo && { replyTo }),
        })),
    /** Fails the next send, before or after it takes effect; reads go on working. Status 200 is a refusal in the body. */
    fail(provider: Provider, fault: Pick<Fault, "when"> & Partial<Fault>) {
      rooms[provider].fault = { status: 500, count: 1, ...fault };
    },
    clearFaults() {
      for (const room of Object.values(rooms)) room.fault = undefined;
    },
    /** A person mentions the bot in the default channel. The same `id` again is a redelivery. */
    event: (provider: Provider, said: Said) => services[provider].sign(services[provider].mention(said)),
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        if ("closeAllConnections" in server) server.closeAllConnections();
      }),
  };
}
