import { createHash } from "node:crypto";
import { z } from "zod";
import { SECOND } from "../platform/clock.ts";
import { Refusal } from "./errors.ts";

/** The App as an OAuth client. */
export interface OAuthClient {
  webUrl: string;
  apiUrl: string;
  clientId: string;
  clientSecret: string;
}

/** One trip to GitHub and back. */
export interface SignInAttempt {
  state: string;
  verifier: string;
  callback: string;
}

export interface Reach {
  id: number;
  name: string;
  canWrite: boolean;
}

/** The person has revoked their token, or it has run out. */
export class SignedOut extends Error {}

const TIMEOUT = 20 * SECOND;
const PER_PAGE = 100;

const Grant = z.union([z.object({ access_token: z.string() }), z.object({ error: z.string() })]);
const Installations = z.object({
  installations: z.array(z.object({ id: z.int(), suspended_at: z.string().nullish() })),
});
const Repositories = z.object({
  repositories: z.array(
    z.object({ id: z.int(), full_name: z.string(), permissions: z.object({ push: z.boolean() }).optional() }),
  ),
});

export function authorizationUrl(client: OAuthClient, attempt: SignInAttempt, login?: string): string {
  const query = new URLSearchParams({
    client_id: client.clientId,
    redirect_uri: attempt.callback,
    state: attempt.state,
    code_challenge: createHash("sha256").update(attempt.verifier).digest("base64url"),
    code_challenge_method: "S256",
    ...(login && { login }),
  });
  return `${client.webUrl}/login/oauth/authorize?${query}`;
}

export async function completeSignIn(
  client: OAuthClient,
  attempt: SignInAttempt,
  code: string,
): Promise<{ login: string; token: string }> {
  const body = new URLSearchParams({
    client_id: client.clientId,
    client_secret: client.clientSecret,
    code,
    redirect_uri: attempt.callback,
    code_verifier: attempt.verifier,
  });
  // A refusal comes with status 200.
  const grant = Grant.parse(
    await (await send(`${client.webUrl}/login/oauth/access_token`, { method: "POST", body })).json(),
  );
  if ("error" in grant) throw new Refusal(`GitHub refused the sign-in (${grant.error}).`);
  const user = await send(`${client.apiUrl}/user`, {}, `token ${grant.access_token}`);
  return { login: z.object({ login: z.string() }).parse(await user.json()).login, token: grant.access_token };
}

/** The App's repositories in which the person has been given a role, and how many calls it took to learn that. */
export async function reachOf({ apiUrl }: OAuthClient, token: string): Promise<{ reach: Reach[]; calls: number }> {
  const reach: Reach[] = [];
  let calls = 0;
  async function* pages(path: string): AsyncGenerator<unknown> {
    for (let page = 1, more = true; more; page++, calls++) {
      const response = await send(`${apiUrl}${path}?per_page=${PER_PAGE}&page=${page}`, {}, `token ${token}`).catch(
        (error: unknown) => (error instanceof Refusal ? undefined : Promise.reject(error)),
      );
      // An organisation that keeps the person out must not hide the others from them.
      if (!response) return;
      more = /rel="next"/.test(response.headers.get("link") ?? "");
      yield await response.json();
    }
  }
  for await (const listed of pages("/user/installations")) {
    for (const { id } of Installations.parse(listed).installations.filter(({ suspended_at }) => !suspended_at)) {
      for await (const page of pages(`/user/installations/${id}/repositories`)) {
        for (const { id, full_name, permissions } of Repositories.parse(page).repositories)
          reach.push({ id, name: full_name, canWrite: permissions?.push ?? false });
      }
    }
  }
  return { reach, calls };
}

export async function revokeToken({ apiUrl, clientId, clientSecret }: OAuthClient, token: string): Promise<void> {
  const request = { method: "DELETE", body: JSON.stringify({ access_token: token }) };
  await send(`${apiUrl}/applications/${clientId}/token`, request, `basic ${btoa(`${clientId}:${clientSecret}`)}`);
}

async function send(url: string, request: RequestInit, authorization?: string): Promise<Response> {
  const headers = { accept: "application/json", "user-agent": "fixloop", ...(authorization && { authorization }) };
  const response = await fetch(url, { ...request, headers, signal: AbortSignal.timeout(TIMEOUT) });
  if (response.ok) return response;
  await response.body?.cancel();
  const { status } = response;
  if (status === 401) throw new SignedOut();
  const isLimited = response.headers.has("retry-after") || response.headers.get("x-ratelimit-remaining") === "0";
  throw new (status === 404 || (status === 403 && !isLimited) ? Refusal : Error)(`GitHub answered ${status}.`);
}
