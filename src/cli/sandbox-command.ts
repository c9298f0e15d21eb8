import { shellWords } from "../runner/hosts/program.ts";
import { type Reporting, report } from "./output.ts";
import { type SandboxOptions, startSandbox } from "./sandbox.ts";
import { stopSignal, untilAborted } from "./signals.ts";

export async function runSandbox(options: SandboxOptions & Reporting): Promise<void> {
  const signal = stopSignal();
  const { github, env, close } = await startSandbox(options);
  report(options, { github, env }, () =>
    [
      `# A simulated GitHub is at ${github}. A person's token there is their login.`,
      "# Paste this into another shell to point `fixloop` at the sandbox. Ctrl-C here ends it.",
      ...Object.entries(env).map(([name, value]) => `export ${name}=${shellWords(value)}`),
    ].join("\n"),
  );
  await untilAborted(signal);
  await close();
}
