import { createLog } from "../../src/platform/log.ts";
import { readSettings } from "../../src/platform/settings.ts";
import { connectPostgres, postgresDatabase } from "../../src/platform/storage/scaled/postgres.ts";
import { openStorage, type StorageSettings } from "../../src/platform/storage/storage.ts";
import { Person } from "../../src/simulator/person.ts";
import { Visitor } from "../support/visitor.ts";
import { type Figure, median, milliseconds, type Suite } from "./figures.ts";
import { Processes } from "./processes.ts";
import { seedGoals } from "./seed-goals.ts";
import { control } from "./throughput/pull-requests.ts";

const [REPOSITORIES, ROUNDS, WARM_UP] = [40, 21, 5];
const SIZES = [1000, 100_000];

/** What each page must contain for its time to count. */
const PAGES = {
  board: ["/dashboard/board", "The total is wrong"],
  goal: ["/dashboard/goals/acme/project-0/2", "Fix turn settled"],
  needs_you: ["/dashboard", "Which locale?"],
  graph: ["/dashboard/graph", "<svg width"],
  metrics: ["/dashboard/metrics", "Turns spent"],
};

/** Two deployments that differ only in their number of goals, asked in turn over HTTP. */
export const run: Suite = async () => {
  const processes = new Processes();
  try {
    const sites = [];
    for (const size of SIZES) sites.push(await site(processes, size));
    const figures: Figure[] = [];
    for (const [page, [path = "", mark = ""]] of Object.entries(PAGES)) {
      for (const reader of ["operator", "member"] as const) {
        const times = sites.map((): number[] => []);
        for (let round = -WARM_UP; round < ROUNDS; round++) {
          for (const [index, visitors] of sites.entries()) {
            const time = await milliseconds(async () => {
              if (!(await visitors[reader].get(path)).text.includes(mark)) throw new Error(`${path} lacks "${mark}"`);
            });
            if (round >= 0) times[index]?.push(time);
          }
        }
        const [small = [], large = []] = times;
        const ratio = median(large.map((time, round) => time / (small[round] as number)));
        figures.push({ name: `${page}_100k_${reader}`, value: median(large), unit: "ms" });
        figures.push({ name: `${page}_100k_vs_1k_${reader}`, value: ratio, unit: "ratio" });
      }
    }
    return figures;
  } finally {
    await processes.stop();
  }
};

/** The operator sees every repository, and the member every other one. */
async function site(processes: Processes, goals: number) {
  const { github, env } = await processes.sandbox();
  const maintainer = new Person(github, "maintainer");
  // News of these repositories would have their goals looked for on GitHub.
  await control(github, "POST", "/faults/deliveries", { effect: "lose", count: "always" });
  const repositories = [];
  for (let n = 0; n < REPOSITORIES; n++) {
    const settings = { name: `project-${n}`, private: true };
    repositories.push(await maintainer.api<{ id: number; full_name: string }>("POST", "/orgs/acme/repos", settings));
    if (n % 2 === 0) await maintainer.api("PUT", `/repos/acme/project-${n}/collaborators/member`, {});
  }
  // A first start would have every open goal looked at again, so it comes before there are any.
  await (await processes.serve(env)).stop();
  const { db, close } = await openWithoutTimeouts(readSettings(env).storage);
  await seedGoals(db, repositories, goals).finally(close);
  await processes.serve(env);
  return { operator: await Visitor.operator(env), member: await Visitor.signedIn(env.FIXLOOP_URL as string, "member") };
}

async function openWithoutTimeouts(settings: StorageSettings) {
  if (settings.kind === "embedded") return openStorage(settings, createLog("warn"));
  const pool = connectPostgres(settings.databaseUrl, { max: 1 });
  return { db: postgresDatabase(pool), close: () => pool.end() };
}
