import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { Person } from "../../src/simulator/person.ts";
import { type Figure, median, milliseconds, type Suite } from "./figures.ts";
import { MAIN, Processes } from "./processes.ts";

const ROUNDS = 21;
const POLLING_WAIT_MS = 15_000;
const [DELIVERIES, CONNECTIONS, INGEST_ROUNDS] = [3000, 64, 5];

/** The App runs as its own process, and is timed from outside through each interface. */
export const run: Suite = async () => {
  const processes = new Processes();
  try {
    const { github, env } = await processes.sandbox();
    await processes.serve(env);
    const bare = await processes.start([fileURLToPath(new URL("bare-receiver.js", import.meta.url))], env);
    return [
      ...(await turns(github, env, 20)),
      ...(await turns(github, env, 20_000)),
      ...(await cli(env)),
      ...(await ingest(env, bare)),
    ];
  } finally {
    await processes.stop();
  }
};

const addition = (path: string) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+new\n`;

/** A chain of goals, each started by the merge of the one before, beside goals started by a comment. */
async function turns(github: string, env: any, size: number): Promise<Figure[]> {
  const maintainer = new Person(github, "maintainer");
  const files = Object.fromEntries(Array.from({ length: size }, (_, n) => [`src/${n % 100}/${n}.js`, `// ${n}\n`]));
  const config = "validation: { test: 'true' }\nlimits: { turns_per_day: 1000 }\n";
  const name = await maintainer.createRepository(`size-${size}`, { ...files, ".github/fixloop.yml": config });
  const api = (method: string, path: string, body?: object) =>
    maintainer.api<any>(method, `/repos/${name}${path}`, body);
  const post = async (path: string, body: object): Promise<any> => {
    const headers = { authorization: `Bearer ${env.FIXLOOP_TOKEN}` };
    const response = await fetch(`${env.FIXLOOP_URL}/api/v1/turns/${path}`, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
    });
    if (response.status !== 200) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  };
  const issue = async () => (await api("POST", "/issues", { title: "A bug", body: "It breaks." })).number;
  const times: Record<string, number[]> = {
    comment_to_turn: [],
    merge_to_turn: [],
    result_to_receipt: [],
    proof_to_pull_request: [],
  };

  /** From GitHub's answer to the cause, when its webhook leaves, until a waiting agent holds the turn. */
  async function react(kind: string, cause: () => Promise<unknown>) {
    const claim = post("claim", {});
    await sleep(300);
    await cause();
    times[kind]?.push(await milliseconds(() => claim));
    return claim;
  }

  for (let round = 0; round < ROUNDS; round++) {
    const [first, second] = [await issue(), await issue()];
    const turn = await react("comment_to_turn", () =>
      api("POST", `/issues/${first}/comments`, { body: "/fixloop fix" }),
    );
    await sleep(300);
    const result = { reproduction: "confirmed", scope: "bounded", summary: "Fix it", tests: [`test/${round}.js`] };
    const patch = addition(`test/${round}.js`) + addition(`src/fix-${round}.js`);
    times.result_to_receipt?.push(await milliseconds(() => post(`${turn.id}/result`, { result, patch })));

    const { id, verification } = await post("claim", {});
    const step = { name: "test", command: verification.test, durationMs: 1 };
    const steps = [
      { ...step, on: "base_with_tests", exitCode: 1 },
      { ...step, on: "patched", exitCode: 0 },
    ];
    let pull: any;
    const publish = async () => {
      await post(`${id}/result`, { proof: { tree: verification.tree, steps } });
      while (!pull) [pull] = await sleep(5).then(() => api("GET", "/pulls"));
    };
    times.proof_to_pull_request?.push(await milliseconds(publish));

    await api("POST", `/issues/${second}/comments`, { body: `/fixloop fix after #${pull.number}` });
    const next = await react("merge_to_turn", () => api("PUT", `/pulls/${pull.number}/merge`, {}));
    await post(`${next.id}/result`, { result: { reproduction: "already_fixed", summary: "Done" } });
  }
  const reaction = median([...(times.comment_to_turn ?? []), ...(times.merge_to_turn ?? [])]);
  return [
    ...Object.entries(times).map(([kind, values]) => ({
      name: `${kind}_${size}_files`,
      value: median(values),
      unit: "ms",
    })),
    ...(size === 20 ? [{ name: "reaction_vs_30s_poll", value: POLLING_WAIT_MS / reaction, unit: "x" }] : []),
  ];
}

async function cli(env: any): Promise<Figure[]> {
  const ratios = [];
  for (let round = 0; round < ROUNDS; round++) {
    const status = await milliseconds(() => execa(process.execPath, [MAIN, "status", "maintainer/size-20#1"], { env }));
    const fetchOnly = await milliseconds(() =>
      execa(process.execPath, ["-e", `fetch("${env.FIXLOOP_URL}/healthz").then((r) => r.text())`]),
    );
    ratios.push(status / fetchOnly);
  }
  return [{ name: "cli_status_time_vs_node_fetch", value: median(ratios), unit: "x" }];
}

async function ingest(env: any, bare: string): Promise<Figure[]> {
  const payloads = createRequire(import.meta.url)("@octokit/webhooks-examples")
    .filter(({ name }: any) => ["pull_request", "check_run", "issue_comment"].includes(name))
    .flatMap(({ name, examples }: any) =>
      examples.map((example: object) => {
        const body = Buffer.from(JSON.stringify({ installation: { id: 1 }, ...example }));
        const signature = `sha256=${createHmac("sha256", env.WEBHOOK_SECRET).update(body).digest("hex")}`;
        return { body, headers: { "x-github-event": name, "x-hub-signature-256": signature } };
      }),
    );
  async function rate(url: string) {
    const agent = new Agent({ keepAlive: true });
    let sent = 0;
    async function connection() {
      while (sent < DELIVERIES) {
        const { body, headers } = payloads[sent++ % payloads.length];
        const call = request(url, {
          method: "POST",
          agent,
          headers: { ...headers, "x-github-delivery": randomUUID() },
        });
        const [response] = await once(call.end(body), "response");
        if (response.statusCode !== 202) throw new Error(`${url} answered ${response.statusCode}`);
        await once(response.resume(), "end");
      }
    }
    const elapsed = await milliseconds(() => Promise.all(Array.from({ length: CONNECTIONS }, connection)));
    agent.destroy();
    return (1000 * DELIVERIES) / elapsed;
  }
  const rounds: [number, number][] = [];
  for (let round = 0; round < INGEST_ROUNDS; round++)
    rounds.push([await rate(bare), await rate(`${env.FIXLOOP_URL}${env.WEBHOOK_PATH}`)]);
  return [
    { name: "deliveries_per_second", value: median(rounds.map(([, ours]) => ours)), unit: "1/s" },
    { name: "deliveries_vs_bare", value: median(rounds.map(([limit, ours]) => ours / limit)), unit: "x" },
  ];
}
