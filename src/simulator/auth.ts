import { verify } from "node:crypto";
import { z } from "zod";
import { ApiError } from "./errors.ts";
import type { Caller } from "./model/types.ts";
import { LOGIN, type World } from "./model/world.ts";

const MAX_JWT_SECONDS = 600;
const Header = z.object({ alg: z.literal("RS256") });
const Claims = z.object({ iss: z.coerce.string(), iat: z.int(), exp: z.int() });

/** The token in an Authorization header. With basic authentication it is the password, or the user name alone. */
function tokenIn(authorization: string): string {
  const [, scheme = "", value = ""] = /^(token|bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== "basic") return value;
  const [user = "", password] = Buffer.from(value, "base64").toString().split(":");
  return password || user;
}

function isInstallationToken(token: string): boolean {
  return token.startsWith("ghs_");
}

function isUserToken(token: string): boolean {
  return token.startsWith("ghu_");
}

function isJwt(token: string): boolean {
  return token.split(".").length === 3;
}

/** Who a request claims to come from, whether or not its credentials hold. */
export function claimedLogin(world: World, authorization: string | undefined): string {
  const token = tokenIn(authorization ?? "");
  if (isInstallationToken(token) || isJwt(token)) return world.app.bot.login;
  if (token === world.credentials.clientSecret) return world.app.bot.login;
  if (isUserToken(token)) return world.userTokens.get(token)?.user.login ?? "anonymous";
  return LOGIN.test(token) ? token : "anonymous";
}

export function authenticate(world: World, authorization: string | undefined): Caller {
  if (!authorization) return { kind: "anonymous" };
  const secret = tokenIn(authorization);
  if (isInstallationToken(secret)) {
    const token = world.tokens.get(secret);
    if (!token || token.expiresAt <= Date.now()) throw new ApiError(401, "Bad credentials");
    if (token.installation.suspendedAt) throw new ApiError(403, "This installation has been suspended");
    return { kind: "installation", user: world.app.bot, token };
  }
  if (isUserToken(secret)) {
    const token = world.userTokens.get(secret);
    if (!token || token.expiresAt <= Date.now()) throw new ApiError(401, "Bad credentials");
    return { kind: "person", user: token.user };
  }
  if (secret === world.credentials.clientSecret) return { kind: "anonymous", isClient: true };
  if (isJwt(secret)) {
    verifyJwt(world, secret);
    return { kind: "app", user: world.app.bot };
  }
  const user = LOGIN.test(secret) ? world.account(secret) : undefined;
  if (!user || user === world.app.bot || user.kind === "Organization") throw new ApiError(401, "Bad credentials");
  return { kind: "person", user };
}

function decode<T>(schema: z.ZodType<T>, part: string): T {
  try {
    return schema.parse(JSON.parse(Buffer.from(part, "base64url").toString()));
  } catch {
    throw new ApiError(401, "A JSON web token could not be decoded");
  }
}

function verifyJwt({ credentials }: World, jwt: string): void {
  const [header = "", payload = "", signature = ""] = jwt.split(".");
  decode(Header, header);
  const { iss, iat, exp } = decode(Claims, payload);
  const signed = Buffer.from(`${header}.${payload}`);
  const now = Date.now() / 1000;
  const faults: [boolean, string][] = [
    [
      !verify("sha256", signed, credentials.privateKey, Buffer.from(signature, "base64url")),
      "A JSON web token could not be decoded",
    ],
    [
      iss !== String(credentials.id) && iss !== credentials.clientId,
      "'Issuer' claim ('iss') must be the App's id or client id",
    ],
    [iat > now, "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued"],
    [
      exp <= now,
      "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
    ],
    [exp > now + MAX_JWT_SECONDS, "'Expiration time' claim ('exp') is too far in the future"],
  ];
  const fault = faults.find(([applies]) => applies);
  if (fault) throw new ApiError(401, fault[1]);
}
