import { randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { Person } from "../../src/simulator/person.ts";
import { type SimulatorOptions, startSimulator } from "../../src/simulator/simulator.ts";

export interface Hook {
  event: string;
  /** The event with its action, as in `issues.opened`. */
  name: string;
  headers: IncomingHttpHeaders;
  body: string;
  payload: any;
}

export function requiredChecks(contexts: string[], strict = false) {
  const required_status_checks = contexts.map((context) => ({ context }));
  return {
    type: "required_status_checks",
    parameters: { required_status_checks, strict_required_status_checks_policy: strict },
  };
}

export function reviewRule(parameters: object) {
  const none = {
    dismiss_stale_reviews_on_push: false,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_approving_review_count: 0,
    required_review_thread_resolution: false,
  };
  return { type: "pull_request", parameters: { ...none, ...parameters } };
}

export const SHOP = "/repos/alice/shop";
export const FILES = { "README.md": "# Shop\n", "src/cents.js": "one\ntwo\nthree\nfour\nfive\n" };

/** A simulator with a webhook receiver and alice's repository `shop`, all gone when the test ends. */
export async function setUp(options: Pick<SimulatorOptions, "app"> & { private?: boolean } = {}) {
  const directory = await mkdtemp(join(tmpdir(), "fixloop-simulator-"));
  const simulator = await startSimulator({ directory, app: options.app });
  const hooks: Hook[] = [];
  const receiver = { status: 200, url: "" };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const [event, payload] = [String(request.headers["x-github-event"]), JSON.parse(body)];
    const name = payload.action ? `${event}.${payload.action}` : event;
    hooks.push({ event, name, headers: request.headers, body, payload });
    response.writeHead(receiver.status).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`;
  simulator.setWebhookUrl(receiver.url);
  onTestFinished(async () => {
    await simulator.close();
    server.close().closeAllConnections();
    await rm(directory, { recursive: true });
  });

  /** `signature` is a method and a path, below `/api/v3` unless it starts with `/_sim` or `/api`. */
  async function call(token: string | null, signature: string, body?: unknown, headers: Record<string, string> = {}) {
    const [method, path = ""] = signature.split(" ");
    const response = await fetch(`${simulator.url}${/^\/(_sim|api)\//.test(path) ? "" : "/api/v3"}${path}`, {
      method,
      headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers },
      body: JSON.stringify(body),
      redirect: "manual",
    });
    const reply = await response.text();
    const isJson = reply && response.headers.get("Content-Type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(reply) : reply };
  }

  async function ok(...args: Parameters<typeof call>) {
    const { status, body } = await call(...args);
    if (status >= 300) throw new Error(`${args[1]} answered ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  function jwt(claims: object = {}, key = simulator.app.privateKey) {
    const now = Math.floor(Date.now() / 1000);
    const signed = [{ alg: "RS256" }, { iss: simulator.app.id, iat: now - 60, exp: now + 540, ...claims }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
  }

  async function appToken(narrowing: object = {}): Promise<string> {
    const [{ id }] = await ok(jwt(), "GET /app/installations");
    return (await ok(jwt(), `POST /app/installations/${id}/access_tokens`, narrowing)).token;
  }

  /** GitHub's web flow, up to the answer to the code. */
  async function signIn(login: string, query: object = {}, form: object = {}) {
    const { clientId: client_id, clientSecret: client_secret } = simulator.app;
    const asked = new URLSearchParams({ client_id, redirect_uri: "http://127.0.0.1/back", login, ...query });
    const { headers } = await fetch(`${simulator.url}/login/oauth/authorize?${asked}`, { redirect: "manual" });
    const code = new URL(headers.get("location") ?? "").searchParams.get("code") ?? "";
    const exchange = async () => {
      const body = new URLSearchParams({ client_id, client_secret, code, ...form });
      const request = { method: "POST", body, headers: { accept: "application/json" } };
      return (await fetch(`${simulator.url}/login/oauth/access_token`, request)).json() as any;
    };
    return { ...(await exchange()), again: exchange };
  }

  /** The webhooks since the last look. */
  async function delivered() {
    await simulator.idle();
    return hooks.splice(0);
  }

  const alice = new Person(simulator.url, "alice");
  await alice.createRepository("shop", FILES, { private: options.private });

  return {
    simulator,
    signIn,
    directory,
    receiver,
    alice,
    call,
    ok,
    jwt,
    appToken,
    delivered,
    deliveredNames: async () => (await delivered()).map(({ name }) => name).sort(),
    graphql: (token: string, query: string, variables?: object) => ok(token, "POST /api/graphql", { query, variables }),
    remote: (credentials: string, name = "alice/shop") =>
      `${simulator.url.replace("//", credentials ? `//${credentials}@` : "//")}/${name}.git`,
    git: (...args: string[]) =>
      execa("git", ["-c", "user.name=Alice", "-c", "user.email=alice@example.com", ...args], {
        cwd: directory,
        env: { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" },
        extendEnv: false,
        reject: false,
      }),
    /** Adds an active ruleset to `shop`. */
    addRules: (rules: object[], include = ["~DEFAULT_BRANCH"]) =>
      ok("alice", `POST ${SHOP}/rulesets`, {
        name: randomUUID(),
        enforcement: "active",
        conditions: { ref_name: { include } },
        rules,
      }),
    /** `input` is in GraphQL's own syntax. Gives the payload, or the error's type and message. */
    async mutate(token: string, name: string, input: string, fields = "clientMutationId") {
      const query = `mutation { ${name}(input: { ${input} }) { ${fields} } }`;
      const { data, errors } = await ok(token, "POST /api/graphql", { query });
      return errors ? `${errors[0].type}: ${errors[0].message}` : data[name];
    },
    /** These fields of a pull request in `shop`, as alice sees them. */
    async readPull(fields: string, number = 1) {
      const query = `{ repository(owner: "alice", name: "shop") { pullRequest(number: ${number}) { ${fields} } } }`;
      const { data, errors } = await ok("alice", "POST /api/graphql", { query });
      if (errors) throw new Error(JSON.stringify(errors));
      return data.repository.pullRequest;
    },
    async openPull(
      branch = "fix",
      files: Record<string, string | null> = { "fix.js": "fixed\n" },
      fields: object = {},
    ) {
      await alice.push("alice/shop", branch, files);
      return ok("alice", `POST ${SHOP}/pulls`, { title: "Fix", head: branch, base: "main", ...fields });
    },
  };
}
