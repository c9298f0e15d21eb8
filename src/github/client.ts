import { Probot, ProbotOctokit } from "probot";
import { z } from "zod";
import { MINUTE } from "../platform/clock.ts";
import type { Log } from "../platform/log.ts";
import type { Repository } from "../policy/goal/state.ts";
import type { ApiBudget } from "./api-budget.ts";
import { classify, statusOf, Unreachable } from "./errors.ts";

export type RepositoryRef = Pick<Repository, "id" | "node_id" | "installation_id" | "full_name">;

export interface GitHubOptions {
  appId: number;
  privateKey: string;
  webhookSecret: string;
  apiUrl: string;
  webUrl: string;
  log: Log;
  budget: Budget;
}

/** Narrows an installation token. */
export interface TokenScope {
  repository_ids?: number[];
  permissions?: Record<string, "read">;
}

export type Budget = Pick<ApiBudget, keyof ApiBudget>;

type Parameters = Record<string, unknown>;

const REQUEST_TIMEOUT = 20_000;
/** Tokens last an hour. */
const TOKEN_REUSE = 50 * MINUTE;

// Octokit would repeat a POST that met a 502, and sleep through a rate limit. We do both from Postgres, and safely.
const Octokit = ProbotOctokit.defaults({ retry: { enabled: false }, throttle: { enabled: false } });

const Tolerable = z.union([
  z.object({ type: z.literal("NOT_FOUND") }),
  // A branch's rules are hidden on some plans, and from Apps without `administration`.
  z.object({
    type: z.literal("FORBIDDEN"),
    path: z.array(z.unknown()).refine((path) => path.includes("refUpdateRule") || path.includes("rules")),
  }),
]);
const GraphqlFailure = z.object({ data: z.object({}).loose(), errors: z.array(Tolerable) });

/** Authenticated calls to GitHub. Every reply is checked against the schema of the fields that its caller needs. */
export class GitHub {
  readonly probot: Probot;
  readonly apiUrl: string;
  readonly webUrl: string;
  readonly budget: Budget;
  readonly #tokens = new Map<string, { token: Promise<string>; until: number }>();
  readonly #plain: ProbotOctokit;

  constructor({ appId, privateKey, webhookSecret, apiUrl, webUrl, log, budget }: GitHubOptions) {
    // At debug level Probot logs request bodies.
    const quiet = log.child({}, { level: "silent" });
    this.probot = new Probot({ appId, privateKey, secret: webhookSecret, baseUrl: apiUrl, log: quiet, Octokit });
    this.apiUrl = apiUrl;
    this.webUrl = webUrl;
    this.budget = budget;
    this.#plain = new Octokit({ baseUrl: apiUrl, log: quiet, authStrategy: undefined });
  }

  async asApp<Reply>(route: string, parameters: Parameters, schema: z.ZodType<Reply>): Promise<Reply> {
    const octokit = await this.probot.auth();
    return schema.parse((await octokit.request(route, requestOptions(parameters))).data);
  }

  async *pagesAsApp<Page>(route: string, schema: z.ZodType<Page>): AsyncGenerator<Page> {
    const octokit = await this.probot.auth();
    for (let next: string | undefined = `${route}?per_page=100`; next; ) {
      const { data, headers }: { data: unknown; headers: { link?: string } } = await octokit.request(
        next,
        requestOptions({}),
      );
      yield schema.parse(data);
      next = /<([^>]+)>; rel="next"/.exec(headers.link ?? "")?.[1];
    }
  }

  asInstallation<Reply>(
    installationId: number,
    route: string,
    parameters: Parameters,
    schema: z.ZodType<Reply>,
    scope: TokenScope = {},
  ): Promise<Reply> {
    return this.#call(installationId, scope, "rest", parameters, async (options) => {
      return schema.parse((await this.#plain.request(route, options)).data);
    });
  }

  /** Routes name the repository, so the token is narrowed to its id: a stale name can never reach another one. */
  inRepository<Reply>(
    repository: RepositoryRef,
    route: string,
    parameters: Parameters,
    schema: z.ZodType<Reply>,
  ): Promise<Reply> {
    const [owner, repo] = repository.full_name.split("/");
    return this.asInstallation(
      repository.installation_id,
      route,
      { owner, repo, ...parameters },
      schema,
      scopeOf(repository),
    );
  }

  /** What does not exist comes back as null. Any other error fails the whole read. */
  query<Reply>(installationId: number, query: string, variables: Parameters, schema: z.ZodType<Reply>): Promise<Reply> {
    return this.#call(installationId, {}, "graphql", variables, async (options) => {
      const data = await this.#plain.graphql(query, options).catch((error: unknown) => {
        const partial = GraphqlFailure.safeParse(error);
        if (!partial.success) throw error;
        return partial.data.data;
      });
      return schema.parse(data);
    });
  }

  /** The App's own token for one repository, for git. */
  repositoryToken(repository: RepositoryRef): Promise<string> {
    return this.#token(repository.installation_id, scopeOf(repository));
  }

  forgetRepositoryToken(repository: RepositoryRef): void {
    this.#tokens.delete(cacheKey(repository.installation_id, scopeOf(repository)));
  }

  /** Not through `octokit.auth`, which ignores the base URL. */
  async mintToken(installationId: number, scope: TokenScope): Promise<string> {
    const route = "POST /app/installations/{installation_id}/access_tokens";
    try {
      return (await this.asApp(route, { installation_id: installationId, ...scope }, z.object({ token: z.string() })))
        .token;
    } catch (error) {
      const failure = classify(error, new Date());
      throw failure.lasting ? new Unreachable(failure.message) : error;
    }
  }

  gitUrl({ full_name }: RepositoryRef): string {
    return `${this.webUrl}/${full_name}.git`;
  }

  async #call<Reply>(
    installationId: number,
    scope: TokenScope,
    resource: "rest" | "graphql",
    parameters: Parameters,
    send: (options: Parameters) => Promise<Reply>,
  ): Promise<Reply> {
    const { budget } = this;
    const counted: typeof fetch = async (...request) => {
      const response = await fetch(...request);
      await budget.noteReply(installationId, resource, response.headers);
      return response;
    };
    await budget.admit(installationId, resource);
    for (let first = true; ; first = false) {
      const token = await this.#token(installationId, scope);
      try {
        return await send(requestOptions(parameters, token, counted));
      } catch (error) {
        await budget.noteFailure(installationId, resource, error);
        // A token dies, or its installation is suspended. The call had no effect, so even a write can be repeated.
        if (!first || !(statusOf(error) === 401 || /installation.*suspended/i.test(String(error)))) throw error;
        this.#tokens.delete(cacheKey(installationId, scope));
      }
    }
  }

  #token(installationId: number, scope: TokenScope): Promise<string> {
    const key = cacheKey(installationId, scope);
    const cached = this.#tokens.get(key);
    if (cached && cached.until > Date.now()) return cached.token;
    const token = this.mintToken(installationId, scope);
    this.#tokens.set(key, { token, until: Date.now() + TOKEN_REUSE });
    token.catch(() => this.#tokens.delete(key));
    return token;
  }
}

function scopeOf({ id }: RepositoryRef): TokenScope {
  return { repository_ids: [id] };
}

function cacheKey(installationId: number, scope: TokenScope): string {
  return JSON.stringify([installationId, scope]);
}

function requestOptions(parameters: Parameters, token?: string, fetch?: typeof globalThis.fetch): Parameters {
  return {
    ...parameters,
    headers: { "x-github-api-version": "2022-11-28", ...(token && { authorization: `token ${token}` }) },
    request: { fetch, signal: AbortSignal.timeout(REQUEST_TIMEOUT) },
  };
}
