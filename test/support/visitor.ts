/** A browser without scripts: it keeps cookies, follows redirects and posts forms. */
export class Visitor {
  readonly url: string;
  readonly cookies = new Map<string, string>();

  constructor(url: string) {
    this.url = url;
  }

  static async signedIn(url: string, login: string) {
    const visitor = new Visitor(url);
    await visitor.get(`/auth/github?login=${login}`);
    return visitor;
  }

  static async operator(env: Record<string, string>) {
    const visitor = new Visitor(env.FIXLOOP_URL as string);
    await visitor.post("/auth/operator", { token: env.FIXLOOP_ADMIN_TOKEN as string });
    return visitor;
  }

  async request(path: string, init: RequestInit = {}): Promise<Response> {
    const target = new URL(path, this.url);
    const cookie = target.origin === this.url ? [...this.cookies].map((pair) => pair.join("=")).join("; ") : "";
    const response = await fetch(target, { ...init, headers: { cookie, ...init.headers }, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) {
      const [, name = "", value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const next = response.headers.get("location");
    return next ? this.request(new URL(next, target).href) : response;
  }

  async get(path: string, init?: RequestInit) {
    const response = await this.request(path, init);
    return { status: response.status, headers: response.headers, url: response.url, text: await response.text() };
  }

  post(path: string, form: Record<string, string> = {}, headers: Record<string, string> = { origin: this.url }) {
    return this.get(path, { method: "POST", body: new URLSearchParams(form), headers });
  }

  /** The first form of a page, as it is now, to be sent later. */
  async form(path: string) {
    const { text } = await this.get(path);
    const [, action = "", seen = ""] = /action="(\/dashboard[^"]*)".*?name="seen" value="([^"]*)"/s.exec(text) ?? [];
    if (!action) throw new Error(`No form on ${path}`);
    return (command: string, more = {}, headers?: Record<string, string>) =>
      this.post(action, { command, seen, ...more }, headers);
  }

  /** Every page and download that links lead to from the first. */
  async crawl(start: string) {
    const found = new Map<string, string>([[start, ""]]);
    for (const path of found.keys()) {
      const { status, text } = await this.get(path);
      if (status !== 200) throw new Error(`${path} answered ${status}`);
      found.set(path, text);
      for (const [, link = ""] of text.matchAll(/href="(\/dashboard[^"]*)"/g)) {
        const next = link.replaceAll("&amp;", "&");
        if (!found.has(next)) found.set(next, "");
      }
    }
    return found;
  }

  /** What the stream of changes has said so far. */
  async listen() {
    const abort = new AbortController();
    const response = await this.request("/dashboard/changes", { signal: abort.signal });
    const heard = { text: "", ended: false, close: () => abort.abort() };
    const sink = new WritableStream({
      write(chunk) {
        heard.text += Buffer.from(chunk);
      },
    });
    void response.body
      ?.pipeTo(sink)
      .catch(() => {})
      .then(() => Object.assign(heard, { ended: true }));
    return heard;
  }
}
