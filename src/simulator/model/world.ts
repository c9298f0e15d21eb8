import { RateLimits } from "../control/rate-limits.ts";
import type { Deliveries } from "../webhooks/deliveries.ts";
import type { Account, Entity, Identity, Installation, Integration, Registration, Repository, Token } from "./types.ts";

export interface AppCredentials {
  id: number;
  slug: "fixloop";
  privateKey: string;
  webhookSecret: string;
  clientId: string;
  clientSecret: string;
}

/** Somebody doing something in the world. */
export interface Actor {
  world: World;
  user: Account;
}

interface Settings extends Pick<Integration, "permissions" | "events"> {
  origin: string;
  directory: string;
  credentials: AppCredentials;
  deliveries: Deliveries;
}

export const LOGIN = /^[a-z\d][\w-]{0,38}(\[bot\])?$/i;
export const ACTIONS_BOT = "github-actions[bot]";
const ACTIONS_APP_ID = 15_368;
const EMAIL = /^(?:\d+\+)?(.+)@(?:users\.noreply\.github\.com|example\.com)$/i;

/** GitHub's timestamps have whole seconds, so they cannot order what happens quickly. */
export function timestamp(time: number | string = Date.now()): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}

export function fullName(repository: Repository): string {
  return `${repository.owner.login}/${repository.name}`;
}

/** All state but git's objects, in memory. */
export class World {
  readonly origin: string;
  readonly directory: string;
  readonly credentials: AppCredentials;
  readonly deliveries: Deliveries;
  readonly app: Integration;
  readonly repositories = new Set<Repository>();
  /** By lower-case full name, former names included. */
  readonly repositoryNames = new Map<string, Repository>();
  readonly installations = new Map<Account, Installation>();
  readonly rateLimits = new RateLimits();
  readonly tokens = new Map<string, Token>();
  /** Manifests that wait for their code to be exchanged. */
  readonly registrations = new Map<string, Registration>();
  /** People who have authorised the App, by the code that waits to be exchanged, and then by their token. */
  readonly signIns = new Map<string, { user: Account; redirect: string; challenge?: string; expiresAt: number }>();
  readonly userTokens = new Map<string, { user: Account; expiresAt: number }>();
  /** The links that lead to the logs of jobs, by their secret. */
  readonly logLinks = new Map<string, { log: string; expiresAt: number }>();
  /** How many reads of a new pair of base and head find its mergeability still unknown. */
  unknownMergeabilityReads = 0;
  readonly #accounts = new Map<string, Account>();
  readonly #entities = new Map<number, Entity>();
  // Far above issue numbers, so that a client which confuses the two fails.
  #lastId = 100_000;

  constructor({ origin, directory, credentials, deliveries, permissions, events }: Settings) {
    this.origin = origin;
    this.directory = directory;
    this.credentials = credentials;
    this.deliveries = deliveries;
    const { id, slug } = credentials;
    const bot = this.account(`${slug}[bot]`);
    this.app = { id, slug, bot, permissions: { ...permissions, metadata: "read" }, events };
  }

  identity<Kind extends string>(kind: Kind): Identity<Kind> {
    const id = ++this.#lastId;
    const nodeId = `${kind.replace(/[a-z]/g, "")}_${Buffer.from(String(id)).toString("base64url")}`;
    const now = timestamp();
    return { kind, id, nodeId, createdAt: now, updatedAt: now };
  }

  add<T extends Entity>(entity: T): T {
    this.#entities.set(entity.id, entity);
    return entity;
  }

  remove(entity: Entity): void {
    this.#entities.delete(entity.id);
  }

  find<Kind extends Entity["kind"]>(kind: Kind, id: number): Extract<Entity, { kind: Kind }> | undefined {
    const entity = this.#entities.get(id);
    return entity?.kind === kind ? (entity as Extract<Entity, { kind: Kind }>) : undefined;
  }

  findNode(nodeId: string): Entity | undefined {
    const id = Buffer.from(nodeId.slice(nodeId.indexOf("_") + 1), "base64url").toString();
    const entity = this.#entities.get(Number(id));
    return entity?.nodeId === nodeId ? entity : undefined;
  }

  findRepository(name: string): Repository | undefined {
    const repository = this.repositoryNames.get(name.toLowerCase());
    return repository && this.repositories.has(repository) ? repository : undefined;
  }

  findAccount(login: string): Account | undefined {
    return this.#accounts.get(login.toLowerCase());
  }

  findAccountByEmail(email: string): Account | undefined {
    return this.findAccount(EMAIL.exec(email)?.[1] ?? "");
  }

  /** Accounts come into being on first use. */
  account(login: string, kind: Account["kind"] = login.endsWith("[bot]") ? "Bot" : "User"): Account {
    const account =
      this.findAccount(login) ??
      this.add({ ...this.identity(kind), login, origin: this.origin, members: new Map(), teams: new Map() });
    this.#accounts.set(login.toLowerCase(), account);
    return account;
  }

  /** Only Apps can write check runs on GitHub, so people who do it here all stand in for one App, `ci`. */
  integrationOf(user: Account): Integration {
    if (user === this.app.bot) return this.app;
    const bot = user.kind === "Bot" ? user : this.account("ci[bot]");
    const id = bot.login === ACTIONS_BOT ? ACTIONS_APP_ID : bot.id;
    return { id, slug: bot.login.replace("[bot]", ""), bot, permissions: { checks: "write" }, events: [] };
  }
}
