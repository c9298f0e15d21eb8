import type { GoalRecord } from "../checker/evidence.ts";
import { deal } from "../deck.ts";
import type { Simulator } from "../simulator.ts";
import { Play, Stranded } from "./play.ts";
import { createRepository, deniedIn, type RepositoryKind } from "./repositories.ts";
import { SCRIPTS, type Script } from "./scripts.ts";

const AT_ONCE = 24;
/** Each owner is an installation, with one repository of each kind. */
const GOALS_PER_OWNER = 50;

/** Plays seeded scripts, several at a time, each on an issue of its own. */
export class Workload {
  readonly goals: GoalRecord[] = [];
  /** The actions that each repository's config denies. */
  readonly denied: Record<string, string[]> = {};
  finished = 0;
  readonly #simulator: Simulator;
  readonly #scripts: Generator<Script, never>;
  readonly #repositories = new Map<string, Promise<void>>();
  #started = 0;
  #progress = 0;

  constructor(simulator: Simulator, seed: number) {
    this.#simulator = simulator;
    this.#scripts = deal(SCRIPTS, seed);
  }

  /** In goals, counting the steps of those under way. */
  progress(): number {
    return this.#progress;
  }

  /** Plays `count` goals, and then more, one at a time, for as long as they are wanted. */
  async play(count: number, wantsMore: () => boolean): Promise<void> {
    const owners = Math.ceil(count / GOALS_PER_OWNER) + 1;
    const next = () => this.#playOne(this.#scripts.next().value, `team-${this.#started++ % owners}`);
    const lane = async () => {
      while (this.#started < count) await next();
    };
    await Promise.all(Array.from({ length: Math.min(AT_ONCE, Math.ceil(count / 2)) }, lane));
    while (wantsMore()) await next();
  }

  async #playOne({ name, repository: kind, expects, steps }: Script, owner: string): Promise<void> {
    const repository = await this.#repository(owner, kind);
    const { number: issue } = await this.#simulator
      .person("maintainer")
      .api<{ number: number }>("POST", `/repos/${repository}/issues`, { title: name, body: "It breaks." });
    const goal: GoalRecord = { script: name, repository, issue, expects, commands: [], approvals: [] };
    this.goals.push(goal);
    const play = new Play(this.#simulator, goal);
    try {
      for (const step of steps) {
        await step(play);
        this.#progress += 1 / steps.length;
      }
      await play.answered();
    } catch (error) {
      if (!(error instanceof Stranded)) throw error;
      goal.stranded = error.message;
    }
    this.finished++;
  }

  async #repository(owner: string, kind: RepositoryKind): Promise<string> {
    const name = `${owner}/${kind}`;
    if (!this.#repositories.has(name)) {
      this.denied[name] = deniedIn(kind);
      this.#repositories.set(name, createRepository(this.#simulator.person("maintainer"), name, kind));
    }
    await this.#repositories.get(name);
    return name;
  }
}
