import { devNull } from "node:os";
import { execa } from "execa";
import { explainFailure, GitError, GitLimitError } from "./git-error.ts";

export interface GitOptions {
  input?: Uint8Array | string;
  env?: Record<string, string>;
  /** Passed in the environment, which unlike the arguments is hidden from other users. */
  config?: Record<string, string>;
  timeoutMs?: number;
  maxOutputBytes?: number;
}

export interface GitOutput {
  exitCode: number | undefined;
  stdout: Buffer;
  stderr: string;
}

const INHERITED =
  /^(PATH|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|GIT_(PROXY_)?SSL_CAINFO|GIT_SSL_CAPATH)$/i;

const ISOLATION = {
  // Not left unset: curl would look the home folder up, and read its .netrc.
  HOME: devNull,
  LC_ALL: "C",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_ALLOW_PROTOCOL: "http:https",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_TERMINAL_PROMPT: "0",
};

function environment(gitDir: string, { env, config = {} }: GitOptions): NodeJS.ProcessEnv {
  const settings = Object.entries(config);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(settings.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(settings.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_DIR: gitDir,
    ...ISOLATION,
    ...env,
  };
}

/** Runs git apart from this machine's settings, and leaves the exit code for the caller to judge. */
export async function tryGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitOutput> {
  const { input = "", timeoutMs = 60_000, maxOutputBytes = 64 * 1024 * 1024 } = options;
  const subprocess = execa("git", args, {
    env: environment(gitDir, options),
    extendEnv: false,
    input,
    encoding: "buffer",
    stripFinalNewline: false,
    timeout: timeoutMs,
    maxBuffer: { stdout: maxOutputBytes },
    reject: false,
  });
  // A killed git leaves its HTTP helper behind, which would hold the pipes open.
  subprocess.once("exit", (_code, signal) => {
    if (signal) for (const pipe of subprocess.stdio) pipe?.destroy();
  });
  const { exitCode, stdout, stderr, timedOut, isMaxBuffer, code } = await subprocess;
  if (timedOut) throw new GitLimitError(`git ${args[0]} took more than ${timeoutMs / 1000} seconds.`);
  if (isMaxBuffer) throw new GitLimitError(`git ${args[0]} gave more than ${maxOutputBytes} bytes.`);
  if (subprocess.pid === undefined)
    throw new GitError(`git could not be started (${code}). Is it installed?`, { isOutage: true });
  return { exitCode, stdout: Buffer.from(stdout), stderr: Buffer.from(stderr).toString() };
}

/** The output of a git command that must succeed. */
export async function git(gitDir: string, args: string[], options?: GitOptions): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await tryGit(gitDir, args, options);
  if (exitCode !== 0) throw explainFailure(String(args[0]), stderr);
  return stdout;
}
