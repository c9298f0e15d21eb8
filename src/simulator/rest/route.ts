import { ApiError, type Json } from "../errors.ts";
import { type Need, refuseIfArchived } from "../model/access.ts";
import { fullName } from "../model/world.ts";
import { issueUrl } from "../views/issues.ts";
import { Call, type Incoming, RepositoryCall } from "./call.ts";

/** A response, a JSON body for a 200, or nothing for a 204. */
// biome-ignore lint/suspicious/noConfusingVoidType: handlers that answer 204 simply end
type Reply = Response | Json | Json[] | void;
type Handler<C> = (call: C) => Reply | Promise<Reply>;

export interface Route {
  method: string;
  /** As in GitHub's OpenAPI description, but with `{+name}` where a parameter may hold slashes. */
  template: string;
  pattern: RegExp;
  serve(incoming: Incoming): Promise<Response>;
}

const REPOSITORY = "/repos/{owner}/{repo}";

function build(signature: string, handle: Handler<Incoming>): Route {
  const [method = "", template = ""] = signature.split(" ");
  const source = template
    .replace(REPOSITORY, "(?:$&|/repositories/{repository_id})")
    .replace(/\{(?!client_id)(\w+_(?:id|number))\}/g, "(?<$1>\\d+)")
    .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")
    // GitHub still answers the older, plural spelling.
    .replace("/git/ref/", "/git/refs?/")
    .replace("/{+path}", "(?:/(?<path>.*))?")
    .replace(/\{\+(\w+)\}/, "(?<$1>.+)");
  async function serve(incoming: Incoming): Promise<Response> {
    const reply = await handle(incoming);
    if (reply instanceof Response) return reply;
    return reply ? Response.json(reply) : new Response(null, { status: 204 });
  }
  return { method, template, pattern: new RegExp(`^/api/v3${source}$`), serve };
}

export function route(signature: string, handle: Handler<Call>): Route {
  return build(signature, (incoming) => handle(new Call(incoming)));
}

function moved({ method, url: former }: Request, part: RegExp, replacement: string): Response {
  const url = former.replace(part, replacement);
  const status = method === "GET" ? 301 : 307;
  return Response.json({ message: "Moved Permanently", url }, { status, headers: { Location: url } });
}

/** `signature` is a method and the path below the repository. */
export function repositoryRoute(signature: string, need: Need, handle: Handler<RepositoryCall>): Route {
  const [method, path = ""] = signature.split(" ");
  return build(`${method} ${REPOSITORY}${path}`, (incoming) => {
    const { params, request } = incoming;
    const call = new RepositoryCall(incoming, need);
    const { repository } = call;
    if (params.repo && `${params.owner}/${params.repo}`.toLowerCase() !== fullName(repository).toLowerCase()) {
      return moved(request, /\/repos\/[^/]+\/[^/?]+/, `/repositories/${repository.id}`);
    }
    const successor = repository.departed.get(Number(params.issue_number));
    if (successor === null) throw new ApiError(410, "This issue was deleted");
    if (successor && call.visible(successor.repository))
      return moved(request, /^.*?\/issues\/\d+(?=$|[/?])/, issueUrl(successor));
    if (method === "GET") return handle(call);
    if (path && need.level === "write") refuseIfArchived(repository);
    return repository.objects.exclusively(async () => handle(call));
  });
}

export function created(body: Json | Json[], status = 201): Response {
  return Response.json(body, { status });
}

export function raw(content: string | Buffer, mediaType: string): Response {
  return new Response(content, { headers: { "Content-Type": `application/vnd.github.${mediaType}; charset=utf-8` } });
}
