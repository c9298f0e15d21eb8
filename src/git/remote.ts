import { randomUUID } from "node:crypto";
import { explainFailure, GitError } from "./git-error.ts";
import { type GitOptions, git, tryGit } from "./run-git.ts";

export interface Remote {
  url: string;
  token: string;
}

export type PushResult = { outcome: "pushed" } | { outcome: "moved" } | { outcome: "refused"; reason: string };

export const NETWORK_TIMEOUT_MS = 15 * 60_000;
const MAX_REASON_CHARACTERS = 600;
const SERVER_FAULT =
  /internal server error|unpacker error|missing necessary objects|commit_refs|time(d )?out|^failure$/i;

const credentials = (token: string): string => Buffer.from(`x-access-token:${token}`).toString("base64");

function networkOptions({ url, token }: Remote): GitOptions {
  if (!/^https?:\/\/[^@/\s]+\/\S*$/.test(url)) {
    throw new GitError("A remote must be an http or https URL without credentials.");
  }
  return {
    timeoutMs: NETWORK_TIMEOUT_MS,
    config: {
      "http.extraHeader": `Authorization: Basic ${credentials(token)}`,
      // Git would send that header on to wherever a redirect points.
      "http.followRedirects": "false",
      "http.lowSpeedLimit": "1",
      "http.lowSpeedTime": "60",
      // A pack appears whole or not at all, so a commit that is present has all its history and files.
      "fetch.unpackLimit": "1",
    },
  };
}

/** Refs tell the remote what need not be sent again. A name is never reused, so no lock on one can be in the way. */
const newRef = (): string => `refs/kept/${randomUUID()}`;

export async function download(gitDir: string, remote: Remote, revision: string): Promise<void> {
  const flags = ["--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules"];
  await git(gitDir, ["fetch", ...flags, remote.url, `${revision}:${newRef()}`], networkOptions(remote));
}

export async function readHead(gitDir: string, remote: Remote, ref: string): Promise<string | undefined> {
  const listing = await git(gitDir, ["ls-remote", "--heads", remote.url, ref], networkOptions(remote));
  // The pattern also matches longer names that end in it.
  const line = listing
    .toString()
    .split("\n")
    .find((candidate) => candidate.endsWith(`\t${ref}`));
  return line?.split("\t")[0];
}

/** Moves `ref` to `commit` only if it is at `expectedHead` at that moment. The caller ensures a fast-forward. */
export async function swapHead(
  gitDir: string,
  remote: Remote,
  ref: string,
  commit: string,
  expectedHead: string | undefined,
): Promise<PushResult> {
  // A plain push would also recreate a deleted branch, and undo a rewind.
  const lease = `--force-with-lease=${ref}:${expectedHead ?? ""}`;
  const args = ["push", "--porcelain", lease, remote.url, `${commit}:${ref}`];
  const { exitCode, stdout, stderr } = await tryGit(gitDir, args, networkOptions(remote));
  if (exitCode === 0) return { outcome: "pushed" };
  const [, verdict, summary = ""] = /^!\t.*\t\[(rejected|remote rejected)\] \((.*)\)$/m.exec(stdout.toString()) ?? [];
  if (!verdict) throw explainFailure("push", stderr);
  if (verdict === "rejected") return { outcome: "moved" };

  // Losing a race with another push is a rejection too, in words that differ between servers.
  const head = await readHead(gitDir, remote, ref);
  if (head === commit) return { outcome: "pushed" };
  if (head !== expectedHead) return { outcome: "moved" };
  if (SERVER_FAULT.test(summary))
    throw new GitError("git push failed: the remote had an internal fault.", { isOutage: true });
  return { outcome: "refused", reason: describeRefusal(summary, stderr, remote.token) };
}

function describeRefusal(summary: string, stderr: string, token: string): string {
  const details = [...stderr.matchAll(/^remote: (?:error: )?(.*\w.*)$/gm)].map(([, line]) => line).join(" ");
  const reason = `The remote refused the push (${summary}). ${details}`
    .replaceAll(token, "***")
    .replaceAll(credentials(token), "***")
    .replace(/[\s\p{Cc}—]+/gu, " ")
    .trim();
  if (reason.length <= MAX_REASON_CHARACTERS) return reason;
  return `${reason.slice(0, MAX_REASON_CHARACTERS - 1).replace(/\p{Cs}$/u, "")}…`;
}
