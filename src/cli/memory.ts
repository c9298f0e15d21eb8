import { Command } from "commander";
import type { Hit, MemoryListing, MemorySearch, SyncPreview } from "../protocol/memory.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report, table } from "./output.ts";
import { repositoryName } from "./reference.ts";

export function memoryCommands(): Command[] {
  const memory = new Command("memory").description("a repository's learning cards, preferences and indexed files");
  const command = (name: string, description: string): Command =>
    memory.command(name).description(description).argument("<repository>", "OWNER/REPO").option("--json", "print JSON");

  command("list", "list them")
    .option("--limit <n>", "how many cards, newest first", "100")
    .action(async (repository: string, options: Reporting & { limit: string }) => {
      const path = `${pathOf(repository)}?limit=${encodeURIComponent(options.limit)}`;
      report(options, await callServer<MemoryListing>("GET", path), describeListing);
    });
  command("search", "search as an agent would, and show stale hits too")
    .argument("<words...>", "a symptom")
    .action(async (repository: string, words: string[], options: Reporting) => {
      const found = await callServer<MemorySearch>("POST", `${pathOf(repository)}/search`, { query: words.join(" ") });
      report(options, found, describeSearch);
      if (found.status === "unavailable") process.exitCode = 1;
    });
  command("forget", "erase a card or a preference")
    .argument("<id>", "as `list` shows it")
    .action(async (repository: string, id: string, options: Reporting) =>
      report(
        options,
        await callServer("DELETE", `${pathOf(repository)}/${encodeURIComponent(id)}`),
        () => "Forgotten.",
      ),
    );
  command("sync", "show what the provider would be sent, and what it would lose")
    .option("--apply", "do it")
    .action(async (repository: string, { apply, ...options }: Reporting & { apply?: boolean }) =>
      report(options, await callServer<SyncPreview>("POST", `${pathOf(repository)}/sync`, { apply }), describeSync),
    );
  return [memory];
}

function pathOf(repository: string): string {
  return `/memory/${repositoryName(repository)}`;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

function describeListing({
  recall,
  writeBack,
  cards,
  totalCards,
  preferences,
  resources,
  lastSync,
}: MemoryListing): string {
  const cardRows = cards.map(({ id, state, issue, card, reason }) => [
    id,
    state,
    `#${issue}`,
    oneLine(card.summary) + (reason ? ` (${reason})` : ""),
  ]);
  const preferenceRows = preferences.map(({ id, surface, by, text }) => [id, surface, by, text]);
  const state = [
    `Recall is ${recall ? "on" : "off"}, and write-back is ${writeBack ? "on" : "off"}.`,
    resources.revision &&
      `Files indexed: ${resources.files}, ${resources.pinned ? "pinned " : ""}at ${resources.revision}.`,
    lastSync &&
      `Last sync with ${lastSync.provider}: ${lastSync.at}.${lastSync.error ? ` It failed. ${lastSync.error}` : ""}`,
  ];
  return [
    state.filter(Boolean).join("\n"),
    cards.length > 0 ? table(["CARD", "STATE", "ISSUE", "FIX"], cardRows) : "No cards.",
    ...(totalCards > cards.length ? [`Older cards left out: ${totalCards - cards.length}. See --limit.`] : []),
    preferences.length > 0 ? table(["PREFERENCE", "SURFACE", "BY", "TEXT"], preferenceRows) : "No preferences.",
  ].join("\n\n");
}

function describeSearch({ status, hits }: MemorySearch): string {
  if (status === "off") return "Memory is off in this repository's config.";
  if (status === "unavailable") return "The search failed or took too long. The server's log has the cause.";
  const about = (hit: Hit): string =>
    hit.kind === "resource" ? hit.path : `#${hit.issue} ${oneLine(hit.card.summary)}`;
  const rows = hits.map((hit) => [hit.id, hit.verdict, about(hit)]);
  return hits.length > 0 ? table(["ID", "VERDICT", "FOUND"], rows) : "Nothing was found.";
}

function describeSync({ provider, add, remove, started }: SyncPreview): string {
  const changes = [...add.map(({ name }) => `+ ${name}`), ...remove.map(({ name }) => `- ${name}`)];
  if (changes.length === 0) return `The ${provider} index is up to date.`;
  const next = started
    ? "A worker is on it; `fixloop memory list` shows how it went."
    : "Nothing was written. Add --apply to do it.";
  return [...changes, `The ${provider} index gains ${add.length} and loses ${remove.length}. ${next}`].join("\n");
}
