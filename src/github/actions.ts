import { z } from "zod";
import { MINUTE } from "../platform/clock.ts";
import type { GitHub, RepositoryRef } from "./client.ts";
import { unlessMissing } from "./errors.ts";

const LOG_TIMEOUT = MINUTE;
const LOG_TAIL_BYTES = 2 * 1024 * 1024;
const LONGEST_COMPLAINT = 300;
/** GitHub answers 410 for a log past its retention. */
const GONE = [404, 410];

const Job = z.object({
  steps: z.array(z.object({ name: z.string(), conclusion: z.string().nullable() })).default([]),
});
const Run = z.object({ run_attempt: z.int().default(1) });

/** The names of the steps that failed, or else of the one that was stopped. None if the job is gone. */
export async function failedSteps(github: GitHub, repository: RepositoryRef, jobId: number): Promise<string[]> {
  const route = "GET /repos/{owner}/{repo}/actions/jobs/{job_id}";
  const { steps = [] } = (await unlessMissing(github.inRepository(repository, route, { job_id: jobId }, Job))) ?? {};
  const concluded = (...conclusions: (string | null)[]): string[] =>
    steps.filter(({ conclusion }) => conclusions.includes(conclusion)).map(({ name }) => name);
  const failed = concluded("failure", "timed_out");
  return failed.length > 0 ? failed : concluded("cancelled");
}

/** A job's log, or the last whole lines of a huge one. Nothing if it has expired or was never written. */
export async function jobLog(github: GitHub, repository: RepositoryRef, jobId: number): Promise<string | undefined> {
  const signal = AbortSignal.timeout(LOG_TIMEOUT);
  const link = await logLink(github, repository, jobId, signal);
  if (!link) return undefined;
  // The link is signed, and leads to another company's storage: it gets no token.
  const response = await fetch(link, { signal });
  if (response.ok) return lastLines(response.body ?? []);
  await response.body?.cancel();
  if (GONE.includes(response.status)) return undefined;
  throw new Error(`The storage of job logs answered ${response.status}`);
}

/** Not through Octokit, which would follow the link and hold the whole log in memory. */
async function logLink(
  github: GitHub,
  repository: RepositoryRef,
  jobId: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  const ask = async (path: string): Promise<{ status: number; headers: Record<string, string>; body: string }> => {
    const authorization = `token ${await github.repositoryToken(repository)}`;
    const response = await fetch(`${github.apiUrl}/${path}/actions/jobs/${jobId}/logs`, {
      headers: { authorization, "x-github-api-version": "2022-11-28" },
      redirect: "manual",
      signal,
    });
    await github.budget.noteReply(repository.installation_id, "rest", response.headers);
    return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
  };
  await github.budget.admit(repository.installation_id, "rest");
  let reply = await ask(`repos/${repository.full_name}`);
  if (reply.status === 401) {
    github.forgetRepositoryToken(repository);
    reply = await ask(`repos/${repository.full_name}`);
  }
  // A renamed repository answers at its id.
  if (reply.status === 301) reply = await ask(`repositories/${repository.id}`);
  const { status, headers, body } = reply;
  if (status === 302) return headers.location;
  if (GONE.includes(status)) return undefined;
  const error = Object.assign(new Error(body.slice(0, LONGEST_COMPLAINT)), { status, headers });
  await github.budget.noteFailure(repository.installation_id, "rest", error);
  throw error;
}

async function lastLines(body: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    while (size - (chunks[0]?.length ?? 0) > LOG_TAIL_BYTES) size -= chunks.shift()?.length ?? 0;
  }
  const bytes = Buffer.concat(chunks);
  if (size <= LOG_TAIL_BYTES) return new TextDecoder().decode(bytes);
  // Half a line could hold half a secret, which no scan would know.
  const lineEnd = bytes.indexOf("\n", size - LOG_TAIL_BYTES - 1);
  return lineEnd < 0 ? "" : bytes.toString("utf8", lineEnd + 1);
}

/** How often the run has been started: 1 until somebody runs it again. */
export async function runAttempt(github: GitHub, repository: RepositoryRef, runId: number): Promise<number> {
  const route = "GET /repos/{owner}/{repo}/actions/runs/{run_id}";
  return (await github.inRepository(repository, route, { run_id: runId }, Run)).run_attempt;
}

/** GitHub refuses this with 403 while any job of the run is still going. */
export async function rerunFailedJobs(github: GitHub, repository: RepositoryRef, runId: number): Promise<void> {
  const route = "POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs";
  await github.inRepository(repository, route, { run_id: runId }, z.unknown());
}
