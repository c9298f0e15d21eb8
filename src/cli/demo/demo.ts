import { join } from "node:path";
import { execa } from "execa";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import { commandHost } from "../../runner/hosts/command.ts";
import { runAgent } from "../../runner/runner.ts";
import { SIGN_IN_PATH } from "../../web/dashboard/paths.ts";
import { type Sandbox, startSandbox } from "../sandbox.ts";
import { stopSignal, untilAborted } from "../signals.ts";
import { LEDGER } from "./project.ts";
import { writeScriptedAgent } from "./scripted-agent.ts";
import { playStory } from "./story.ts";

const PATIENCE = 2 * MINUTE;

export async function runDemo({ keep }: { keep?: boolean }): Promise<void> {
  const say = (line: string): void => console.log(`${(performance.now() / SECOND).toFixed(1).padStart(5)} s  ${line}`);
  const quote = (text: string): void => console.log(`\n${text.replace(/^/gm, "         │ ")}\n`);
  const finished = new AbortController();
  const stopped = stopSignal();
  stopped.addEventListener("abort", () => finished.abort());
  setTimeout(() => finished.abort(), PATIENCE).unref();

  say("Starting the real App on a simulated GitHub. The agent is a script, so no account or model is needed.");
  const sandbox = await startSandbox({ app: true });
  try {
    const command = await writeScriptedAgent(
      sandbox.directory,
      Object.fromEntries(LEDGER.bugs.map((bug) => [bug.title, bug])),
    );
    const runner = runAgent({
      url: sandbox.env.FIXLOOP_URL ?? "",
      token: sandbox.env.FIXLOOP_TOKEN ?? "",
      host: commandHost(command),
      // All that runs is the demo's own code, and bubblewrap may not be installed.
      isolation: "none",
      workDirectory: join(sandbox.directory, "runner"),
      signal: finished.signal,
    });
    const story = playStory(sandbox, LEDGER, { say, quote, signal: finished.signal });
    await Promise.all([runner, story].map((part) => part.finally(() => finished.abort())));
    say("Done: two comments, two proven pull requests.");
    if (keep) await showDashboard(sandbox, stopped);
  } finally {
    await sandbox.close();
  }
}

async function showDashboard({ env }: Sandbox, stopped: AbortSignal): Promise<void> {
  const link = `${env.FIXLOOP_URL}${SIGN_IN_PATH}?login=maintainer`;
  console.log(`\nThe dashboard, signed in as the maintainer: ${link}`);
  console.log(`To see it as the operator, sign out and enter ${env.FIXLOOP_ADMIN_TOKEN}\nCtrl-C ends it.`);
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  if (process.stdout.isTTY) execa(opener, [link], { reject: false, stdio: "ignore", detached: true }).unref();
  await untilAborted(stopped);
}
