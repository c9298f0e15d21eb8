import { digest } from "../../platform/digest.ts";
import type { Config } from "../../protocol/config.ts";
import type { Hit, Lane } from "../../protocol/memory.ts";

type Switches = Config["memory"];

/** Of each lane. */
export const MOST_CANDIDATES = 8;
const MOST_CONFIRMED = 3;

/** The lanes that a provider holds. */
export function indexedLanes(switches: Switches): Lane[] {
  return recalledLanes({ ...switches, recall: switches.recall || switches.write_back });
}

/** The lanes that agents get. */
export function recalledLanes({ recall, resource_paths }: Switches): Lane[] {
  return [...(recall ? (["cards"] as const) : []), ...(resource_paths.length > 0 ? (["resources"] as const) : [])];
}

/** Where resources are read, given the default branch's head. */
export function resourceRevision({ resource_paths, resource_revision }: Switches, head?: string): string | null {
  return resource_paths.length > 0 ? (resource_revision ?? head ?? null) : null;
}

/** Changes whenever the index has to, but for a change among the cards. */
export function indexBasis(store: string, switches: Switches, head: string | undefined): string {
  return digest([store, indexedLanes(switches), switches.resource_paths, resourceRevision(switches, head)]);
}

/** One lane's best confirmed hits, with the stale ones that were passed over on the way to them. */
export function bestHits(ranked: Hit[]): Hit[] {
  const last = ranked.filter(({ verdict }) => verdict === "confirmed")[MOST_CONFIRMED - 1];
  return last ? ranked.slice(0, ranked.indexOf(last) + 1) : ranked;
}
