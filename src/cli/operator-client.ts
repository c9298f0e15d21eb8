import type { ApiError } from "../protocol/result.ts";

const TIMEOUT_MS = 30_000;

/** Calls the operator's API. It loads no library, so that the commands built on it start fast. */
export async function callServer<Reply>(
  method: string,
  path: string,
  body?: object,
  env = process.env,
): Promise<Reply> {
  const url = (env.FIXLOOP_URL?.trim() || `http://127.0.0.1:${env.PORT?.trim() || 3000}`).replace(/\/+$/, "");
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new Error("FIXLOOP_URL: Expected an http:// or https:// URL");
  const response = await fetch(`${url}/api/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${await adminToken(env)}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error(`No answer from ${url}. Is \`fixloop serve\` running there? FIXLOOP_URL names the server.`);
  });
  const reply: unknown = await response.json().catch(() => undefined);
  if (response.ok && reply) return reply as Reply;
  throw new Error(
    (reply as ApiError | undefined)?.error?.message ?? `${url} answered ${response.status}, and not as Fixloop does.`,
  );
}

async function adminToken(env: NodeJS.ProcessEnv): Promise<string> {
  const token =
    env.FIXLOOP_ADMIN_TOKEN?.trim() || (await (await import("../platform/credentials.ts")).storedAdminToken(env));
  if (!token)
    throw new Error(
      "Set FIXLOOP_ADMIN_TOKEN to the operator's token, or run this in the server's folder, with its FIXLOOP_DATA_DIR.",
    );
  return token;
}
