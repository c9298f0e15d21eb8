import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { Person } from "../../src/simulator/person.ts";
import { type Figure, median, milliseconds, type Suite } from "./figures.ts";
import { type Env, MAIN, withProcesses } from "./processes.ts";

const ROUNDS = 21;

/** The App runs as its own process, and is timed from outside through each interface. */
export const run: Suite = () =>
  withProcesses(async (processes) => {
    const { github, env } = await processes.sandbox();
    await processes.serve(env);
    const figures: Figure[] = [];
    for (const size of [20, 20_000]) {
      for (const [kind, times] of Object.entries(await timeTurns(github, env, size)))
        figures.push({ name: `${kind}_${size}_files`, value: median(times), unit: "ms" });
    }
    return [...figures, ...(await cli(env))];
  });

export async function callTurns(env: Env, path: string, body: object = {}): Promise<any> {
  const response = await fetch(`${env.FIXLOOP_URL}/api/v1/turns/${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${env.FIXLOOP_TOKEN}` },
    body: JSON.stringify(body),
  });
  if (response.status !== 200) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

/** From GitHub's answer to the cause, when its webhook leaves, until a waiting agent holds the turn. */
export async function react(env: Env, times: number[], cause: () => Promise<unknown>): Promise<{ id: string }> {
  const claim = callTurns(env, "claim");
  await sleep(300);
  await cause();
  times.push(await milliseconds(() => claim));
  return claim;
}

export function endGoal(env: Env, turn: { id: string }) {
  return callTurns(env, `${turn.id}/result`, { result: { reproduction: "already_fixed", summary: "Done" } });
}

export const FIX_CONFIG = {
  ".github/fixloop.yml": "validation: { test: 'true' }\nlimits: { turns_per_day: 1000 }\n",
};

const addition = (path: string) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+new\n`;

/** A chain of goals, each started by the merge of the one before, beside goals started by a comment. */
export async function timeTurns(github: string, env: Env, size: number) {
  const maintainer = new Person(github, "maintainer");
  const files = Object.fromEntries(Array.from({ length: size }, (_, n) => [`src/${n % 100}/${n}.js`, `// ${n}\n`]));
  const name = await maintainer.createRepository(`size-${size}`, { ...files, ...FIX_CONFIG });
  const api = (method: string, path: string, body?: object) =>
    maintainer.api<any>(method, `/repos/${name}${path}`, body);
  const issue = async () => (await api("POST", "/issues", { title: "A bug", body: "It breaks." })).number;
  const times = {
    comment_to_turn: [] as number[],
    merge_to_turn: [] as number[],
    result_to_receipt: [] as number[],
    proof_to_pull_request: [] as number[],
  };

  for (let round = 0; round < ROUNDS; round++) {
    const [first, second] = [await issue(), await issue()];
    const turn = await react(env, times.comment_to_turn, () =>
      api("POST", `/issues/${first}/comments`, { body: "/fixloop fix" }),
    );
    await sleep(300);
    const result = { reproduction: "confirmed", scope: "bounded", summary: "Fix it", tests: [`test/${round}.js`] };
    const patch = addition(`test/${round}.js`) + addition(`src/fix-${round}.js`);
    times.result_to_receipt.push(await milliseconds(() => callTurns(env, `${turn.id}/result`, { result, patch })));

    const { id, verification } = await callTurns(env, "claim");
    const step = { name: "test", command: verification.test, durationMs: 1 };
    const steps = [
      { ...step, on: "base_with_tests", exitCode: 1 },
      { ...step, on: "patched", exitCode: 0 },
    ];
    let pull: any;
    const publish = async () => {
      await callTurns(env, `${id}/result`, { proof: { tree: verification.tree, steps } });
      while (!pull) [pull] = await sleep(5).then(() => api("GET", "/pulls"));
    };
    times.proof_to_pull_request.push(await milliseconds(publish));

    await api("POST", `/issues/${second}/comments`, { body: `/fixloop fix after #${pull.number}` });
    const next = await react(env, times.merge_to_turn, () => api("PUT", `/pulls/${pull.number}/merge`, {}));
    await endGoal(env, next);
  }
  return times;
}

async function cli(env: Env): Promise<Figure[]> {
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
