import { z } from "zod";
import { SECOND } from "../platform/clock.ts";
import { digest } from "../platform/digest.ts";
import type { Lane } from "../protocol/memory.ts";
import { MemoryError, type MemoryProvider } from "./provider.ts";
import type { OpenVikingServer } from "./settings.ts";

const MAX_REPLY_BYTES = 1024 * 1024;
/** A write waits for its indexing, during which the server may refuse the next one in that folder as busy. */
const INDEXING_SECONDS = 30;
const WRITE_TIMEOUT_MS = (INDEXING_SECONDS + 15) * SECOND;
/** Folders and their summaries take places among the hits. */
const SPARE_HITS = 3;

const Reply = z.discriminatedUnion("status", [
  z.object({ status: z.literal("ok"), result: z.unknown().optional() }),
  z.object({ status: z.literal("error"), error: z.object({ code: z.string().regex(/^[A-Z_]{1,40}$/) }) }),
]);
const Found = z.object({ resources: z.array(z.object({ uri: z.string() })).default([]) });

interface Call {
  body?: object;
  /** The error codes that leave things as the caller wants them. */
  tolerate?: string[];
  signal?: AbortSignal;
}

/** A folder of the server for one repository of one GitHub. It is named by id, which no rename or transfer changes. */
export function openViking(server: OpenVikingServer, githubUrl: string, repositoryId: number): MemoryProvider {
  const folder = (lane: Lane): string =>
    `viking://resources/fixloop-${digest(githubUrl).slice(0, 8)}-${repositoryId}/${lane}`;
  // The server creates files only with a few extensions.
  const uriOf = (lane: Lane, id: string): string => `${folder(lane)}/${id}.md`;

  return {
    name: "openviking",
    store: digest(server.url).slice(0, 16),
    batchSize: 1,

    async put(lane, documents): Promise<void> {
      for (const { id, title, gist, body } of documents) {
        const uri = uriOf(lane, id);
        const content = `# ${title}\n\n${gist}\n\n${body}\n`;
        await call(server, "POST", "/content/write", {
          body: { uri, content, mode: "create", wait: true, timeout: INDEXING_SECONDS },
          // The content lands before the wait begins.
          tolerate: ["ALREADY_EXISTS", "DEADLINE_EXCEEDED"],
        });
        await call(server, "GET", `/fs/stat?${new URLSearchParams({ uri })}`);
      }
    },

    async remove(lane, ids): Promise<void> {
      for (const id of ids)
        await call(server, "DELETE", `/fs?${new URLSearchParams({ uri: uriOf(lane, id) })}`, {
          tolerate: ["NOT_FOUND"],
        });
    },

    async search(lane, query, limit, signal): Promise<string[]> {
      const body = { query, target_uri: folder(lane), limit: limit + SPARE_HITS };
      const result = await call(server, "POST", "/search/find", { body, signal, tolerate: ["NOT_FOUND"] });
      const found = Found.safeParse(result ?? {});
      if (!found.success) throw new MemoryError("OpenViking's search result has an unknown shape.");
      const ids = found.data.resources.flatMap(({ uri }) => {
        const [, id = ""] = /\/([\w-]{1,40})\.md$/.exec(uri) ?? [];
        return uri === uriOf(lane, id) ? id : [];
      });
      return [...new Set(ids)].slice(0, limit);
    },
  };
}

async function call(
  { url, key }: OpenVikingServer,
  method: string,
  path: string,
  { body, tolerate = [], signal = AbortSignal.timeout(WRITE_TIMEOUT_MS) }: Call = {},
): Promise<unknown> {
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  // A redirect would take the repository's text to a server that the operator did not name.
  const request = { method, headers, body: body && JSON.stringify(body), signal, redirect: "manual" } as const;
  const response = await fetch(`${url}/api/v1${path}`, request).catch((cause: unknown) => {
    throw new MemoryError("OpenViking did not answer.", { cause });
  });
  const { data: reply } = Reply.safeParse(await readJson(response).catch(() => undefined));
  if (!reply) throw new MemoryError(`The server answered ${response.status}, and not as OpenViking does.`);
  if (reply.status === "ok") return reply.result;
  if (tolerate.includes(reply.error.code)) return undefined;
  throw new MemoryError(`OpenViking answered ${response.status} ${reply.error.code}.`);
}

async function readJson({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}
