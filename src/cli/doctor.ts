import type { Checkup } from "../protocol/doctor.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report } from "./output.ts";
import { referencePath, repositoryName } from "./reference.ts";

/** Checks the deployment, a repository or one goal. */
export async function runDoctor(target: string | undefined, options: Reporting): Promise<void> {
  const checkup = await callServer<Checkup>("GET", `/doctor${queryOf(target)}`).catch(
    (error: Error): Checkup => ({ ok: false, checks: [{ name: "server", ok: false, detail: error.message }] }),
  );
  report(options, checkup, describe);
  if (!checkup.ok) process.exitCode = 1;
}

function queryOf(target: string | undefined): string {
  if (target === undefined) return "";
  const [owner, repo, number] = (
    /#|\/(?:issues|pull)\/\d/i.test(target) ? referencePath(target) : repositoryName(target)
  ).split("/");
  return `?repository=${owner}/${repo}${number ? `&number=${number}` : ""}`;
}

function describe({ checks }: Checkup): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  return checks
    .map(({ name, ok, detail }) => {
      const label = `${ok ? "ok  " : "FAIL"}  ${name.padEnd(width)}  `;
      return label + detail.replaceAll("\n", `\n${" ".repeat(label.length)}`);
    })
    .join("\n");
}
