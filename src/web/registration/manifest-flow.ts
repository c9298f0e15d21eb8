import { z } from "zod";
import { type Manifest, readManifest } from "../../platform/manifest.ts";
import { HttpUrl, type Settings } from "../../platform/settings.ts";
import { describeProblems } from "../../protocol/fields.ts";
import { CALLBACK_PATH } from "../dashboard/paths.ts";
import type { Choices } from "./choices.ts";

export const RETURN_PATH = "/setup/callback";
const CONVERSION_TIMEOUT_MS = 30_000;

export interface AppManifest extends Manifest {
  url: string;
  hook_attributes: { url: string };
  redirect_url: string;
  callback_urls: string[];
}

const CreatedApp = z.object({
  id: z.int().positive(),
  name: z.string(),
  html_url: HttpUrl,
  pem: z.string().min(1),
  webhook_secret: z.string().min(1),
  client_id: z.string(),
  client_secret: z.string(),
});
export type CreatedApp = z.infer<typeof CreatedApp>;

/** app.yml, completed with the operator's choices. `origin` is where their browser reaches this server. */
export function completeManifest({ name, publicUrl, hookUrl }: Choices, origin: string): AppManifest {
  const home = publicUrl ?? origin;
  return {
    ...readManifest(),
    name,
    url: home,
    hook_attributes: { url: hookUrl },
    redirect_url: origin + RETURN_PATH,
    callback_urls: [...new Set([home, origin])].map((base) => base + CALLBACK_PATH),
  };
}

/** Where the browser posts the manifest. */
export function creationUrl(github: Settings["github"], { organization }: Choices, state: string): string {
  return `${github.webUrl}${organization ? `/organizations/${organization}` : ""}/settings/apps/new?state=${state}`;
}

/** Trades the code from GitHub's redirect for the App's credentials. Errors are worded for the operator. */
export async function convertCode({ apiUrl }: Settings["github"], code: string): Promise<CreatedApp> {
  const response = await fetch(`${apiUrl}/app-manifests/${code}/conversions`, {
    method: "POST",
    headers: { accept: "application/vnd.github+json", "user-agent": "fixloop", "x-github-api-version": "2022-11-28" },
    signal: AbortSignal.timeout(CONVERSION_TIMEOUT_MS),
  }).catch((error: Error) => {
    const reason = (error.cause instanceof Error && error.cause.message) || error.message;
    throw new Error(`Could not reach ${apiUrl}: ${reason}`);
  });
  const body: unknown = await response.json().catch(() => undefined);
  if (response.status === 404) throw new Error("GitHub does not know this code. It works once, and for one hour");
  if (!response.ok) {
    const explanation = z.object({ message: z.string() }).safeParse(body).data?.message ?? response.statusText;
    throw new Error(`GitHub answered ${response.status}: ${explanation}`);
  }
  const app = CreatedApp.safeParse(body);
  if (!app.success) throw new Error(`GitHub's answer is incomplete: ${describeProblems(app.error)}`);
  return app.data;
}
