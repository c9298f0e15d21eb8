import type { Command } from "commander";

export function boardsCommands(): Command[] {
  return [];
}
