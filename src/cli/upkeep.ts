import type { Command } from "commander";

export function upkeepCommands(): Command[] {
  return [];
}
