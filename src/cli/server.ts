import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { createApi } from "../api/api.ts";
import { TASKS_CHANNEL } from "../kernel/tasks.ts";
import { pulse, pulseInterval } from "../kernel/uptime.ts";
import { SECOND } from "../platform/clock.ts";
import { inTurn, limitedServer, listen } from "../platform/connections.ts";
import type { Credentials } from "../platform/credentials.ts";
import type { Settings } from "../platform/settings.ts";
import type { Cleanup } from "../platform/storage/cleanup.ts";
import type { Storage } from "../platform/storage/storage.ts";
import { dashboard } from "../web/dashboard/dashboard.ts";
import { webhookReceiver } from "../webhooks/receiver.ts";
import type { App } from "../workflows/app.ts";
import { TaskBell } from "../workflows/turns/bell.ts";

const SHUTDOWN_GRACE = 5 * SECOND;

interface Parts {
  app: App;
  storage: Storage;
  settings: Settings;
  credentials: Credentials;
  cleanup: Cleanup;
}

/** Serves webhooks, the API and the dashboard on one port, and returns an address that reaches it from this machine. */
export async function startServer({ app, storage, settings, credentials, cleanup }: Parts): Promise<string> {
  const bell = new TaskBell();
  await storage.listen(TASKS_CHANNEL, () => bell.ring());
  await keepPulse(app, cleanup);

  const receiveWebhook = webhookReceiver(app);
  const closing = new AbortController();
  const site = createApi(app, bell, credentials.adminToken).route("/", dashboard(app, credentials, closing.signal));
  const serveApi = inTurn(getRequestListener(site.fetch, { overrideGlobalObjects: false }));
  const server = limitedServer((request, response) => {
    const isWebhook = request.method === "POST" && request.url?.split("?", 1)[0] === settings.webhookPath;
    (isWebhook ? receiveWebhook : serveApi)(request, response);
  });
  await listen(server, settings);
  cleanup.add(() => drain(server, bell));
  cleanup.add(() => closing.abort());

  const url = localUrl(server.address() as AddressInfo);
  if (credentials.webhookProxyUrl) {
    const { forwardWebhooks } = await import("../webhooks/proxy.ts");
    cleanup.add((await forwardWebhooks(credentials.webhookProxyUrl, `${url}${settings.webhookPath}`, app.log)).close);
  }
  return url;
}

async function keepPulse(app: App, cleanup: Cleanup): Promise<void> {
  const { leaseMs } = app.timers;
  await pulse(app, leaseMs);
  const timer = setInterval(() => {
    pulse(app, leaseMs).catch((err: unknown) => app.log.warn({ err }, "Could not record the service's pulse"));
  }, pulseInterval(leaseMs));
  cleanup.add(() => clearInterval(timer));
}

/** Lets the requests in flight finish. */
async function drain(server: Server, bell: TaskBell): Promise<void> {
  const closed = once(server.close(), "close");
  bell.close();
  const idle = setInterval(() => server.closeIdleConnections(), 20);
  const late = setTimeout(() => server.closeAllConnections(), SHUTDOWN_GRACE);
  await closed;
  clearInterval(idle);
  clearTimeout(late);
}

function localUrl({ address, family, port }: AddressInfo): string {
  const host = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : family === "IPv6" ? `[${address}]` : address;
  return `http://${host}:${port}`;
}
