import { Command } from "commander";
import type { Count, Parked, ParkedSelection } from "../protocol/upkeep.ts";
import { callServer } from "./operator-client.ts";
import { type Reporting, report, table } from "./output.ts";

const PARKED_ACTIONS = [
  { name: "retry", done: "Retried", description: "try parked work again now", none: "No such work is parked." },
  {
    name: "drop",
    done: "Dropped",
    description: "give up on parked entries and failed writes",
    none: "Nothing was dropped: only a parked entry or a failed write can be.",
  },
];

export function upkeepCommands(): Command[] {
  const backup = new Command("backup")
    .description("write the database and the stored credentials to a file; the server may be running")
    .action(async (file: string, options: Reporting) => (await import("./backup.ts")).backUp(file, options));
  const restore = new Command("restore")
    .description("fill an empty database, embedded or Postgres, from a backup")
    .action(async (file: string, options: Reporting) => (await import("./backup.ts")).restore(file, options));
  for (const command of [backup, restore]) command.argument("<file>", "the backup").option("--json", "print JSON");
  return [parkedCommand(), backup, restore];
}

function parkedCommand(): Command {
  const parked = new Command("parked")
    .description("list the work that kept failing")
    .option("--json", "print JSON")
    .action(async (options: Reporting) => report(options, await callServer<Parked[]>("GET", "/parked"), describe));
  for (const { name, done, description, none } of PARKED_ACTIONS) {
    parked
      .command(name)
      .description(description)
      .argument("<ids...>", "ids from `fixloop parked`, or `all`")
      .action(async (ids: string[]) => {
        const selection = selectionOf(ids);
        const result = await callServer<Count>("POST", `/parked/${name}`, selection);
        if (result.count === 0 && selection.ids !== "all") throw new Error(`${none} See \`fixloop parked\`.`);
        report(parked.opts<Reporting>(), result, ({ count }) => `${done}: ${count}`);
      });
  }
  return parked;
}

function selectionOf(words: string[]): ParkedSelection {
  if (words.join().toLowerCase() === "all") return { ids: "all" };
  if (words.every((word) => /^\d+$/.test(word))) return { ids: words.map(Number) };
  throw new Error("Expected ids from `fixloop parked`, or `all`.");
}

function describe(parked: Parked[]): string {
  if (parked.length === 0) return "No work is parked.";
  const minute = (time: string): string => time.slice(0, 16).replace("T", " ");
  const rows = parked.map(({ id, kind, queue, repository, number, tries, parkedAt, retryAt, error }) => [
    String(id),
    kind,
    queue,
    `${repository ?? "-"}${number ? `#${number}` : ""}`,
    String(tries),
    minute(parkedAt),
    retryAt ? minute(retryAt) : "when asked",
    error,
  ]);
  return table(["ID", "KIND", "QUEUE", "ON", "TRIES", "PARKED (UTC)", "NEXT TRY", "ERROR"], rows);
}
