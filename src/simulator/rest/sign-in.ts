import { createHash, randomBytes } from "node:crypto";
import { html } from "hono/html";
import { z } from "zod";
import { ApiError, found } from "../errors.ts";
import { validate } from "../input.ts";
import { roleOf } from "../model/access.ts";
import type { Account, Installation, Repository } from "../model/types.ts";
import { LOGIN, type World } from "../model/world.ts";
import { installationJson } from "../views/accounts.ts";
import { abilitiesJson, repositoryJson } from "../views/repositories.ts";
import { route } from "./route.ts";

const CODE_LIFETIME_MS = 600_000;
const TOKEN_LIFETIME_SECONDS = 28_800;

const Authorization = z.object({
  client_id: z.string(),
  redirect_uri: z.url({ protocol: /^https?$/ }),
  state: z.string().optional(),
  login: z.string().optional(),
  code_challenge: z.string().length(43).optional(),
  code_challenge_method: z.literal("S256").optional(),
});

/** There are no passwords here: `login` says who is at the browser, and without it the page asks. */
export async function authorizeUser(world: World, request: Request): Promise<Response> {
  const query = Object.fromEntries(new URL(request.url).searchParams);
  const { client_id, redirect_uri, state, login = "", code_challenge } = validate(Authorization, query);
  if (client_id !== world.credentials.clientId) throw new ApiError(404, "Not Found");
  if (!LOGIN.test(login)) return new Response(await loginPage(query), { headers: { "Content-Type": "text/html" } });
  const code = randomBytes(10).toString("hex");
  const expiresAt = Date.now() + CODE_LIFETIME_MS;
  world.signIns.set(code, { user: world.account(login), redirect: redirect_uri, challenge: code_challenge, expiresAt });
  const target = new URL(redirect_uri);
  target.searchParams.set("code", code);
  if (state !== undefined) target.searchParams.set("state", state);
  return Response.redirect(target.href, 302);
}

function loginPage({ login: _, ...query }: Record<string, string>): ReturnType<typeof html> {
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><title>Sign in to the simulated GitHub</title>
    <h1>Sign in to the simulated GitHub</h1>
    <form>
      ${Object.entries(query).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
      <label>Username <input name="login" required autofocus></label> <button>Authorize</button>
    </form>`;
}

/** As on GitHub, a refusal has status 200 too, and the reply is a form unless JSON is asked for. */
export async function exchangeCode(world: World, request: Request): Promise<Response> {
  const reply = grantOrRefusal(world, new URLSearchParams(await request.text()));
  if (request.headers.get("Accept")?.includes("json")) return Response.json(reply);
  return new Response(
    new URLSearchParams(Object.entries(reply).map(([name, value]): [string, string] => [name, String(value)])),
  );
}

function grantOrRefusal({ credentials, signIns, userTokens }: World, form: URLSearchParams): object {
  if (form.get("client_id") !== credentials.clientId || form.get("client_secret") !== credentials.clientSecret)
    return { error: "incorrect_client_credentials" };
  const code = form.get("code") ?? "";
  const signIn = signIns.get(code);
  signIns.delete(code);
  const challenge = createHash("sha256")
    .update(form.get("code_verifier") ?? "")
    .digest("base64url");
  if (!signIn || signIn.expiresAt <= Date.now() || (signIn.challenge ?? challenge) !== challenge)
    return { error: "bad_verification_code" };
  if ((form.get("redirect_uri") ?? signIn.redirect) !== signIn.redirect) return { error: "redirect_uri_mismatch" };
  const access_token = `ghu_${randomBytes(18).toString("hex")}`;
  userTokens.set(access_token, { user: signIn.user, expiresAt: Date.now() + TOKEN_LIFETIME_SECONDS * 1000 });
  return { access_token, expires_in: TOKEN_LIFETIME_SECONDS, scope: "", token_type: "bearer" };
}

/** Being able to read a public repository is not enough. */
function accessible({ repositories }: Installation, user: Account): Repository[] {
  return [...repositories].filter((repository) => roleOf(user, repository));
}

function reaches(installation: Installation, user: Account): boolean {
  const { account } = installation;
  return account === user || account.members.has(user) || accessible(installation, user).length > 0;
}

export const signInRoutes = [
  route("GET /user/installations", (call) => {
    const { world, person } = call;
    const reached = [...world.installations.values()].filter((installation) => reaches(installation, person));
    return call.page(reached, (installation) => installationJson(world, installation), "installations");
  }),
  route("GET /user/installations/{installation_id}/repositories", (call) => {
    const { world, person } = call;
    const installation = world.find("Installation", Number(call.param("installation_id")));
    const repositories = accessible(
      found(installation && reaches(installation, person) ? installation : undefined),
      person,
    );
    const view = (repository: Repository): object => ({
      ...repositoryJson(repository),
      permissions: abilitiesJson(roleOf(person, repository)),
    });
    return call.page(repositories, view, "repositories");
  }),
  route("DELETE /applications/{client_id}/token", (call) => {
    const { world, caller } = call;
    const { access_token } = call.body(z.object({ access_token: z.string() }));
    const isOwn =
      caller.kind === "anonymous" && caller.isClient && call.param("client_id") === world.credentials.clientId;
    if (!isOwn || !world.userTokens.delete(access_token)) throw new ApiError(404, "Not Found");
  }),
];
