type Circumstances = Partial<Pick<GitError, "status" | "damaged" | "isOutage">>;

/** A git operation that failed. The message is ours, since git's own holds local paths and file contents. */
export class GitError extends Error {
  override readonly name = "GitError";
  /** The remote's HTTP status, if it gave one: 401 when the token was refused. */
  readonly status: number | undefined;
  /** Whether the mirror itself is at fault, so that a new one would help. */
  readonly damaged: boolean;
  /** Whether the network or the disk is, so that the same command can be expected to work later. */
  readonly isOutage: boolean;

  constructor(message: string, { status, damaged = false, isOutage = false }: Circumstances = {}) {
    super(message);
    this.status = status;
    this.damaged = damaged;
    this.isOutage = isOutage;
  }
}

const DAMAGE =
  /^(fatal|error): (not a git repository|bad (tree )?object|(unable|failed) to (read|unpack)|could not read [0-9a-f]{40}|invalid object|(loose|packed) object|object file|packfile|unexpected line in|inflate:|.* does not point to a valid object)/im;

const NO_SUCH_COMMIT = /not our ref|unadvertised object|no such remote ref/;

const OUTAGES: [RegExp, string][] = [
  [/No space left|Disk quota/, "the disk is full"],
  [/Could(n't| not) resolve/, "the name of the host or proxy was not found"],
  [/Failed to connect|Connection refused|CONNECT/, "the remote could not be reached"],
  [/certificate|SSL|TLS|gnutls/, "no trusted TLS connection could be made"],
  [/too slow|timed out/, "the remote stopped answering"],
  [/early EOF|hung up|disconnect|Empty reply|Connection reset|transfer closed/, "the connection was lost"],
  [/Permission denied|Read-only file system|insufficient permission/, "the mirror's folder is not writable"],
  [/Cannot allocate|[Oo]ut of memory|cannot fork|Too many open files/, "the machine is out of memory or processes"],
  [/unable to access 'http|RPC failed/, "the transfer failed"],
];

function httpStatus(stderr: string): number | undefined {
  // Git answers a 401 by asking for a password, which it is not allowed to do.
  if (/could not read (Username|Password)|Authentication failed/.test(stderr)) return 401;
  if (/^fatal: repository '.*' not found/m.test(stderr)) return 404;
  const status = /(?:returned error:|RPC failed; HTTP) ([345]\d\d)/.exec(stderr)?.[1];
  return status ? Number(status) : undefined;
}

/** Explains a failed git command from what it printed. */
export function explainFailure(command: string, stderr: string): GitError {
  const failed = `git ${command} failed`;
  const status = httpStatus(stderr);
  if (status === 401) return new GitError(`${failed}: the token was refused.`, { status });
  if (status) return new GitError(`${failed}: the remote answered with HTTP ${status}.`, { status });
  if (DAMAGE.test(stderr)) return new GitError(`${failed}: the mirror is damaged.`, { damaged: true });
  if (NO_SUCH_COMMIT.test(stderr)) return new GitError(`${failed}: the remote does not have that commit.`);
  const cause = OUTAGES.find(([pattern]) => pattern.test(stderr))?.[1];
  return cause ? new GitError(`${failed}: ${cause}.`, { isOutage: true }) : new GitError(`${failed}.`);
}

/** A git command that was stopped because it ran too long or printed too much. */
export class GitLimitError extends GitError {
  /** A stalled remote or an overloaded machine looks just like this. */
  override readonly isOutage = true;
}
