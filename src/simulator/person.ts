class GitHubError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

interface Tip {
  sha: string;
  commit: { tree: { sha: string } };
}

/** Somebody using the simulator, through nothing but GitHub's own API. */
export class Person {
  readonly login: string;
  readonly #url: string;

  constructor(simulatorUrl: string, login: string) {
    this.#url = simulatorUrl;
    this.login = login;
  }

  /** Calls a path below `/api/v3`. */
  async api<T = unknown>(method: string, path: string, body?: unknown): Promise<T> {
    const response = await fetch(`${this.#url}/api/v3${path}`, {
      method,
      headers: { Authorization: `token ${this.login}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new GitHubError(response.status, `${method} ${path} answered ${response.status}: ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }

  /** Creates `name`, or `organisation/name`, with exactly these files on `main`, and gives its full name. */
  async createRepository(
    name: string,
    files: Record<string, string>,
    options: { private?: boolean } = {},
  ): Promise<string> {
    const [shortName, organisation] = name.split("/").reverse();
    const path = organisation ? `/orgs/${organisation}/repos` : "/user/repos";
    // The Git Data API refuses to work on a repository without a commit.
    const settings = { ...options, name: shortName, auto_init: true };
    const { full_name } = await this.api<{ full_name: string }>("POST", path, settings);
    await this.push(full_name, "main", { "README.md": null, ...files }, { message: "Add the project" });
    return full_name;
  }

  /** Commits to a branch, which starts at `from` (the default branch) if it is new. Null deletes a file. */
  async push(
    fullName: string,
    branch: string,
    files: Record<string, string | null>,
    { from = "HEAD", message = `Update ${Object.keys(files).join(", ")}` }: { from?: string; message?: string } = {},
  ): Promise<string> {
    const repository = `/repos/${fullName}`;
    const ref = `refs/heads/${branch}`;
    const refPath = `heads/${encodeURIComponent(branch)}`;
    const similar = await this.api<{ ref: string }[]>("GET", `${repository}/git/matching-refs/${refPath}`);
    const exists = similar.some((candidate) => candidate.ref === ref);
    const start = encodeURIComponent(exists ? ref : from);
    const [parent] = await this.api<[Tip]>("GET", `${repository}/commits?sha=${start}&per_page=1`);

    const tree = await this.api<{ sha: string }>("POST", `${repository}/git/trees`, {
      base_tree: parent.commit.tree.sha,
      tree: Object.entries(files).map(([path, content]) => ({
        path,
        mode: "100644",
        type: "blob",
        ...(content === null ? { sha: null } : { content }),
      })),
    });
    const commit = { message, tree: tree.sha, parents: [parent.sha] };
    const { sha } = await this.api<{ sha: string }>("POST", `${repository}/git/commits`, commit);
    if (exists) await this.api("PATCH", `${repository}/git/refs/${refPath}`, { sha });
    else await this.api("POST", `${repository}/git/refs`, { ref, sha });
    return sha;
  }
}
