import { PassThrough } from "node:stream";
import { TurnFailure } from "../failure.ts";
import type { Finished, Pipes } from "../isolation/shell.ts";
import { lastBytesOf } from "../last-bytes.ts";
import type { Answer, Exited, Host, Launch, Running, Session } from "./host.ts";

const KEPT_STDOUT_BYTES = 4 * 1024 * 1024;

export type Shell = (job: Launch & { command: string; signal: AbortSignal; pipes?: Pipes }) => Promise<Finished>;

/** Lets a host work. When this returns or throws, all that the host started is dead. */
export async function holdSession(
  host: Host,
  place: Omit<Session, "run" | "ask" | "start">,
  shell: Shell,
): Promise<Answer> {
  const over = new AbortController();
  const signal = AbortSignal.any([place.signal, over.signal]);
  const started: Promise<unknown>[] = [];

  function run(command: string, launch: Launch, pipes?: Pipes): Promise<Exited> {
    const exited = shell({ ...launch, command, signal, pipes })
      .finally(() => pipes?.stdout.end())
      .then(({ exitCode, output }) => {
        if (exitCode === null) throw timeout(output);
        return { exitCode, output };
      });
    started.push(exited.catch(() => {}));
    return exited;
  }

  function start(command: string, launch: Launch): Running {
    const pipes = { stdin: new PassThrough(), stdout: new PassThrough() };
    return { ...pipes, exited: run(command, launch, pipes) };
  }

  async function ask(command: string, input: string, launch: Launch): Promise<Exited & { stdout: string }> {
    const { stdin, stdout, exited } = start(command, launch);
    stdin.end(input);
    const printed = await lastBytesOf(stdout, KEPT_STDOUT_BYTES);
    return { ...(await exited), stdout: printed };
  }

  try {
    return await host.run({ ...place, run, ask, start });
  } finally {
    over.abort();
    await Promise.all(started);
  }
}

function timeout(output: string): TurnFailure {
  return new TurnFailure("timeout", "The agent did not finish before the deadline.", output);
}
