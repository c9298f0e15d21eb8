import { createCipheriv, createHash, randomBytes, randomUUID } from "node:crypto";
import { Hono } from "hono";
import { BaseStandIn } from "./lark-base.ts";
import { BOT_IDS, CHANNELS, type Post, type Room, type Said } from "./room.ts";

const HOUR = 3_600_000;

const ok = (data: object) => Response.json({ code: 0, msg: "success", data });
const refuse = (code: number, msg: string, init: ResponseInit = { status: 400 }) => Response.json({ code, msg }, init);
const newId = () => `om_${randomBytes(16).toString("hex")}`;

export function larkStandIn(
  room: Room,
  env: { LARK_APP_ID: string; LARK_APP_SECRET: string; LARK_ENCRYPT_KEY: string },
) {
  let token = `t-${randomUUID()}`;

  const view = ({ id, channel, at, mentions, fromBot, wire }: Post) => ({
    message_id: id,
    root_id: wire.root_id,
    parent_id: wire.parent_id,
    thread_id: wire.thread_id,
    chat_id: channel,
    msg_type: "text",
    create_time: String(at),
    deleted: wire.deleted ?? false,
    sender: fromBot
      ? { id: env.LARK_APP_ID, id_type: "app_id", sender_type: "app" }
      : { id: wire.sender, id_type: "open_id", sender_type: "user" },
    body: { content: JSON.stringify({ text: wire.text }) },
    ...(mentions.length > 0 && {
      mentions: mentions.map((id, index) => ({ key: `@_user_${index + 1}`, id, id_type: "open_id", name: "Name" })),
    }),
  });

  function create(channel: string, { content, uuid = "" }: { content: string; uuid?: string }, parent?: Post) {
    if (!channel.startsWith(CHANNELS.lark)) return refuse(230002, `The bot can not be outside the group ${channel}`);
    if (typeof content !== "string" || uuid.length > 50) return refuse(99992402, "field validation failed");
    const earlier = room.posts.find(({ wire, at }) => uuid && wire.uuid === uuid && room.now() - at < HOUR);
    if (earlier) return ok(view(earlier));
    const mentions: string[] = [];
    const at = /<at\s+user_id="([^"]*)">.*?<\/at>/g;
    const written: string = JSON.parse(content).text;
    const text = written.replace(at, (_, id) => `@_user_${mentions.push(id)}`);
    const root_id = parent && (parent.wire.root_id ?? parent.id);
    const thread_id = parent?.wire.thread_id;
    const wire = { text, uuid, root_id, thread_id, parent_id: thread_id ? root_id : parent?.id };
    const post = { id: newId(), channel, text: written.replace(at, "").trim(), mentions, replyTo: parent?.id };
    return ok(view(room.add({ ...post, fromBot: true, wire })));
  }

  function failure(status: number) {
    if (status === 429)
      return refuse(99991400, "frequency limit", { status, headers: { "x-ogw-ratelimit-reset": "1" } });
    return status === 200 ? refuse(230002, "not in the group", { status }) : new Response("upstream error", { status });
  }

  const base = new BaseStandIn();
  const app = new Hono()
    .post("/auth/v3/tenant_access_token/internal", async ({ req }) => {
      const { app_id, app_secret } = await req.json();
      return app_id === env.LARK_APP_ID && app_secret === env.LARK_APP_SECRET
        ? Response.json({ code: 0, msg: "ok", tenant_access_token: token, expire: 7200 })
        : refuse(10014, "app secret invalid", { status: 200 });
    })
    .use(async ({ req }, next) =>
      req.header("authorization") === `Bearer ${token}` ? next() : refuse(99991663, "Invalid access token"),
    )
    .route("/bitable/v1/apps", base.app)
    .get("/bot/v3/info", () => Response.json({ code: 0, msg: "ok", bot: { open_id: BOT_IDS.lark } }))
    .post("/im/v1/messages", async ({ req }) => {
      const body = await req.json();
      if (req.query("receive_id_type") !== "chat_id") return refuse(99992402, "field validation failed");
      return room.send(() => create(body.receive_id, body), failure);
    })
    .post("/im/v1/messages/:id/reply", async ({ req }) => {
      const [body, parent] = [await req.json(), room.get(req.param("id"))];
      return parent
        ? room.send(() => create(parent.channel, body, parent), failure)
        : refuse(230001, "no such message");
    })
    .get("/im/v1/messages/:id", ({ req }) => {
      const post = room.get(req.param("id"));
      return post ? ok({ items: [view(post)] }) : refuse(230001, "no such message");
    })
    .get("/im/v1/messages", ({ req }) => {
      const { container_id_type, container_id, start_time = 0, page_size, page_token } = req.query();
      if (Number(page_size) > 50) return refuse(99992402, "field validation failed");
      const posts = room.posts.filter(({ channel, at, wire }) =>
        container_id_type === "thread"
          ? wire.thread_id === container_id
          : channel === container_id && at >= Number(start_time) * 1000 && !(wire.thread_id && wire.root_id),
      );
      const { items, next } = room.page(posts, page_token);
      return ok({ items: items.map(view), has_more: next !== "", page_token: next });
    });

  return {
    app,
    base,
    revokeToken() {
      token = `t-${randomUUID()}`;
    },
    mention({ sender, text, replyTo, id = newId() }: Said): any {
      const { channel = CHANNELS.lark, wire: root } = room.get(replyTo) ?? {};
      const place = { root_id: replyTo, parent_id: replyTo, thread_id: root?.thread_id };
      const wire = { ...place, sender, text: `@_user_1 ${text}` };
      const { at } = room.add({ id, channel, text, mentions: [BOT_IDS.lark], replyTo, fromBot: false, wire });
      return {
        schema: "2.0",
        header: { event_id: randomUUID(), event_type: "im.message.receive_v1", app_id: env.LARK_APP_ID },
        event: {
          sender: { sender_id: { open_id: sender }, sender_type: "user" },
          message: {
            ...place,
            message_id: id,
            create_time: String(at),
            chat_id: channel,
            chat_type: "group",
            message_type: "text",
            content: JSON.stringify({ text: wire.text }),
            mentions: [{ key: "@_user_1", id: { open_id: BOT_IDS.lark }, name: "Fixloop" }],
          },
        },
      };
    },
    sign(payload: unknown): { headers: Record<string, string>; body: string } {
      const iv = randomBytes(16);
      const cipher = createCipheriv("aes-256-cbc", createHash("sha256").update(env.LARK_ENCRYPT_KEY).digest(), iv);
      const encrypt = Buffer.concat([iv, cipher.update(JSON.stringify(payload)), cipher.final()]).toString("base64");
      const [body, timestamp, nonce] = [
        JSON.stringify({ encrypt }),
        String(Math.floor(room.now() / 1000)),
        randomUUID(),
      ];
      const signature = createHash("sha256").update(timestamp + nonce + env.LARK_ENCRYPT_KEY + body);
      const headers = {
        "content-type": "application/json",
        "x-lark-request-timestamp": timestamp,
        "x-lark-request-nonce": nonce,
        "x-lark-signature": signature.digest("hex"),
      };
      return { headers, body };
    },
  };
}
