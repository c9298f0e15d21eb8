import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { listen } from "../../platform/connections.ts";
import { type Credentials, ensureAdminToken, waitForCredentials } from "../../platform/credentials.ts";
import type { Settings } from "../../platform/settings.ts";
import { registrationSite } from "./routes.ts";

/**
 * Serves the registration page until the App is registered, here or by a process that shares the data directory.
 * Rejects when `signal` aborts. Either way the port is free again by then.
 */
export async function register(
  settings: Settings,
  announce: (line: string) => void,
  signal: AbortSignal,
): Promise<Credentials> {
  // First, so that a data directory that cannot be written is found before GitHub has created anything.
  await ensureAdminToken(settings);

  const answering = new Set<Promise<unknown>>();
  const { site, path } = registrationSite(settings, (c) => {
    c.header("Connection", "close");
    const { outgoing } = c.env as HttpBindings;
    answering.add(new Promise((resolve) => outgoing.once("close", resolve)));
  });
  const server = createServer(getRequestListener(site.fetch, { overrideGlobalObjects: false }));
  await listen(server, settings);
  try {
    const { port } = server.address() as AddressInfo;
    announce(`Open this one-time link to register the GitHub App: http://${browsable(settings.host)}:${port}${path}`);
    return await waitForCredentials(settings, signal);
  } finally {
    const closed = once(server.close(), "close");
    await Promise.all(answering);
    // Browsers open spare connections, which would keep the server alive.
    server.closeAllConnections();
    await closed;
  }
}

function browsable(host: string): string {
  if (host === "0.0.0.0" || host === "::") return "localhost";
  return isIPv6(host) ? `[${host}]` : host;
}
