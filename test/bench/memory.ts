import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { callServer } from "../../src/cli/operator-client.ts";
import { startSimulatedGitHub } from "../../src/cli/sandbox.ts";
import { startService } from "../../src/cli/service.ts";
import { blobIds } from "../../src/git/list-files.ts";
import { addCard } from "../../src/kernel/cards.ts";
import { repositoryById } from "../../src/kernel/repositories.ts";
import { transact } from "../../src/kernel/transaction.ts";
import { waitForCredentials } from "../../src/platform/credentials.ts";
import { createLog } from "../../src/platform/log.ts";
import { readSettings } from "../../src/platform/settings.ts";
import { cardId } from "../../src/policy/memory/card.ts";
import { MAX_QUERY } from "../../src/protocol/memory.ts";
import type { Turn } from "../../src/protocol/turn.ts";
import { Person } from "../../src/simulator/person.ts";
import { type App, withMirror } from "../../src/workflows/app.ts";
import { syncMemory } from "../../src/workflows/memory/sync.ts";
import { type Figure, median, milliseconds, type Suite } from "./figures.ts";
import { type Case, corpus, type Story } from "./memory/corpus.ts";

const CARDS = 10_000;

/**
 * Asks through the agent's API, as a turn does. With `development`, it scores the set that is there to tune on;
 * with `bare`, the cards have no keywords.
 */
export const run: Suite = async ([set]) => {
  const { stories, scored, development } = corpus(CARDS);
  const directory = await mkdtemp(join(tmpdir(), "fixloop-bench-"));
  const github = await startSimulatedGitHub(directory);
  const env = { ...github.env, FIXLOOP_LEASE_SECONDS: "600", FIXLOOP_MONITOR_SECONDS: "3600" };
  const settings = readSettings(env);
  const roles = { server: true, workers: true };
  const service = await startService(
    settings,
    await waitForCredentials(settings, AbortSignal.abort()),
    createLog("warn"),
    roles,
    env,
  );
  try {
    const person = new Person(github.simulator.url, "maintainer");
    const files = Object.fromEntries(stories.map(({ file }) => [file, `// ${file}\n`]));
    const name = await person.createRepository("shop", {
      ...files,
      ".github/fixloop.yml": "memory: { recall: true }\n",
    });
    await person.api("POST", `/repos/${name}/issues`, { title: "A turn to search from" });
    await person.api("POST", `/repos/${name}/issues/1/comments`, { body: "/fixloop fix" });
    const { token } = await callServer<any>("POST", "/tokens", { name: "bench" }, env);
    const agent = (path: string, body: object) =>
      callServer<any>("POST", `/turns/${path}`, body, { ...env, FIXLOOP_ADMIN_TOKEN: token });
    const turn: Turn = await agent("claim", {});
    const indexing = await fill(
      service.app,
      turn,
      set === "bare" ? stories.map((each) => ({ ...each, keywords: "" })) : stories,
    );

    const search = async (query: string) => (await agent(`${turn.id}/memory`, { query })).hits;
    if (set === "development") return await score("development", development, search);
    const longest = scored.reduce((text, { query }) => `${text}\n${query}`.slice(0, MAX_QUERY), "");
    return [
      { name: "memory_queries", value: scored.length, unit: "queries" },
      ...(await score("symptom", scored, search)),
      { name: "memory_longest_query", value: await milliseconds(() => search(longest)), unit: "ms" },
      indexing,
    ];
  } finally {
    await service.close();
    await github.simulator.close();
    await rm(directory, { recursive: true, force: true });
  }
};

async function score(name: string, cases: Case[], search: (query: string) => Promise<any[]>): Promise<Figure[]> {
  const [times, places]: [number[], number[]] = [[], []];
  for (const { query, symptom } of cases) {
    const place = async () => (await search(query)).findIndex(({ card }) => card.symptom === symptom) + 1;
    times.push(await milliseconds(async () => places.push(await place())));
  }
  const within = (top: number) => places.filter((place) => place > 0 && place <= top).length / cases.length;
  return [
    { name: `memory_${name}_top3_recall`, value: within(3), unit: "share" },
    { name: `memory_${name}_top1_recall`, value: within(1), unit: "share" },
    { name: `memory_${name}_time_per_recall`, value: median(times), unit: "ms" },
  ];
}

/** The cards are stored directly, as no goal stands behind them, and indexed as any are. */
async function fill(app: App, { repositoryId, revision }: Turn, stories: Story[]): Promise<Figure> {
  const repository = await repositoryById(app.db, repositoryId);
  const paths = stories.map(({ file }) => file);
  const blobs = await withMirror(app, repository, (mirror) =>
    mirror.read([revision], (gitDir) => blobIds(gitDir, revision, paths)),
  );
  await transact(app, async (tx) => {
    for (const [index, { file, symptom, rootCause, repair, keywords }] of stories.entries()) {
      const files = [{ path: file, digest: blobs.get(file) ?? null }];
      const content = { summary: repair, symptom, rootCause, keywords, validation: "Passed.", revision, files };
      const origin = { repository_id: repositoryId, goal_id: null, issue: index + 2, pull_request: index + 2 };
      await addCard(tx, { ...origin, id: cardId(content), content, state: "active", reason: null, trust: "writer" });
    }
  });
  const value = await milliseconds(() => syncMemory(app, repository, { byOperator: true }));
  return { name: "memory_index_10k_cards", value, unit: "ms" };
}
