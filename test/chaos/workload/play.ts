import { type GoalRecord, OUTSIDER, type Write } from "../checker/evidence.ts";
import { answersIn, isOwnCheck, isStatusComment, pullRequestsOf, readGoal } from "../checker/github.ts";
import { PATIENCE_MS, type Simulator } from "../simulator.ts";

/** In case a write was seen in the log before it took effect. */
const LOOK_AGAIN_MS = 2000;

const QUESTIONS = {
  push: "May Fixloop push?",
  review_request: "May Fixloop ask for a review?",
  merge: "May Fixloop merge",
  create_issue: "May Fixloop open an issue",
};
/** The gates that lost turns open. */
const SETBACKS = { stuck: "Should Fixloop try again?", budget: "a fresh budget of turns?" };

export class Stranded extends Error {}

/** What the people around one issue do. They see only GitHub, and record what they did for the checker. */
export class Play {
  readonly #simulator: Simulator;
  readonly #goal: GoalRecord;
  #comments: any[] = [];
  #answeredSetback = "";
  #pull = 0;
  #head = "";

  constructor(simulator: Simulator, goal: GoalRecord) {
    this.#simulator = simulator;
    this.#goal = goal;
  }

  async say(command: string, { by = "maintainer", overruled = false } = {}): Promise<void> {
    const body = `/fixloop ${command}`;
    const { id } = await this.#api("POST", `/issues/${this.#goal.issue}/comments`, { body }, by);
    this.#goal.commands.push({ id, by, body, needsAnswer: by !== OUTSIDER && !overruled });
  }

  answered(): Promise<unknown> {
    return this.#until("an answer to every command", () => this.#isAnswered());
  }

  shows(text: string): Promise<unknown> {
    return this.#until(`"${text}" in the status comment`, () => this.#status()?.body.includes(text));
  }

  asks(gate: keyof typeof QUESTIONS): Promise<unknown> {
    return this.shows(QUESTIONS[gate]);
  }

  /** Waits for the gate, and notes what has been written just before it is approved. */
  async approve(gate: keyof typeof QUESTIONS, holdsBack: Write[], command = `approve ${gate}`): Promise<void> {
    await this.asks(gate);
    const { writes } = await readGoal(this.#simulator.get, this.#goal);
    this.#goal.approvals.push({ holdsBack, writtenBefore: writes });
    await this.say(command);
  }

  /** Waits for the pull request, or for a new head on it. */
  async pushed(): Promise<void> {
    const pull = await this.#until("a new head on a pull request", async () => {
      const { pulls } = await pullRequestsOf(this.#simulator.get, this.#goal);
      return pulls.find(({ head }) => head.sha !== this.#head);
    });
    [this.#pull, this.#head] = [pull.number, pull.head.sha];
  }

  async check(conclusion: "success" | "failure"): Promise<void> {
    await this.#api("POST", "/check-runs", { name: "test", head_sha: this.#head, conclusion }, "ci[bot]");
  }

  proven(): Promise<unknown> {
    return this.#until("the proof's check run", async () => {
      const { check_runs } = await this.#api("GET", `/commits/${this.#head}/check-runs`);
      return check_runs.some(isOwnCheck);
    });
  }

  /** The reviewer waits to be asked. */
  async review(event: "APPROVE" | "REQUEST_CHANGES"): Promise<void> {
    const pull = `/pulls/${this.#pull}`;
    await this.#until("a review request", async () => (await this.#api("GET", `${pull}/requested_reviewers`)).users[0]);
    const comments = event === "APPROVE" ? [] : [{ path: `src/${this.#goal.issue}.txt`, line: 1, body: "Say more." }];
    await this.#api("POST", `${pull}/reviews`, { event, body: "I have read it.", comments }, "reviewer");
  }

  threadAnswered(): Promise<unknown> {
    return this.#until(
      "a reply in the thread",
      async () => (await this.#api("GET", `/pulls/${this.#pull}/comments`))[1],
    );
  }

  async merge(pull = this.#pull): Promise<void> {
    await this.#api("PUT", `/pulls/${pull}/merge`, { merge_method: "squash" });
  }

  async openPullRequest(): Promise<number> {
    const head = `before-${this.#goal.issue}`;
    await this.#simulator.person("maintainer").push(this.#goal.repository, head, { [`src/${head}.txt`]: "ready\n" });
    return (await this.#api("POST", "/pulls", { title: "Prepare", head, base: "main" })).number;
  }

  /** No turn may have been claimed up to now. */
  release(): void {
    this.#goal.heldUntil = Date.now();
  }

  #api(method: string, path: string, body?: object, as = "maintainer"): Promise<any> {
    return this.#simulator.person(as).api(method, `/repos/${this.#goal.repository}${path}`, body);
  }

  #status() {
    return this.#comments.findLast(isStatusComment);
  }

  #isAnswered(): boolean {
    const { reacted, replies } = answersIn(this.#comments);
    return this.#goal.commands.filter(({ id, needsAnswer }) => needsAnswer && !reacted.includes(id)).length <= replies;
  }

  /** Looks whenever the App has written to the repository. */
  async #until<Found>(what: string, probe: () => Found | Promise<Found>): Promise<NonNullable<Found>> {
    const { repository, issue } = this.#goal;
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
      const writes = this.#simulator.writesTo(repository);
      this.#comments = await this.#api("GET", `/issues/${issue}/comments?per_page=100`);
      const found = await probe();
      if (found) return found;
      await this.#answerSetback();
      await this.#simulator.until(() => this.#simulator.writesTo(repository) > writes, LOOK_AGAIN_MS);
    }
    throw new Stranded(
      `it waited in vain for ${what}. Its status comment says ${JSON.stringify(this.#status()?.body)}`,
    );
  }

  async #answerSetback(): Promise<void> {
    const { body = "", updated_at } = this.#status() ?? {};
    const [gate] = Object.entries(SETBACKS).find(([, question]) => body.includes(question)) ?? [];
    if (!gate || this.#answeredSetback === updated_at) return;
    this.#answeredSetback = updated_at;
    await this.say(`approve ${gate}`);
  }
}
