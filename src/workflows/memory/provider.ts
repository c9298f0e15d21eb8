import { leaveNote } from "../../kernel/inbox.ts";
import type { Tx } from "../../kernel/transaction.ts";
import { builtinMemory } from "../../memory/builtin.ts";
import { openViking } from "../../memory/openviking.ts";
import type { MemoryProvider } from "../../memory/provider.ts";
import type { Repository } from "../../policy/goal/state.ts";
import { indexedLanes } from "../../policy/memory/lanes.ts";
import type { App } from "../app.ts";

export function providerFor({ db, memory, github }: App, { id, full_name }: Repository): MemoryProvider {
  const server = memory.serverFor(full_name);
  return server ? openViking(server, github.webUrl, id) : builtinMemory(db, id);
}

/** Has a worker bring the index up to date. With memory off, the provider is left alone. */
export async function requestSync(tx: Tx, { id, config }: Repository): Promise<void> {
  if (indexedLanes(config.memory).length > 0) await leaveNote(tx, "memory", String(id));
}
