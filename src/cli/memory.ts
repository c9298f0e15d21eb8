import type { Command } from "commander";

export function memoryCommands(): Command[] {
  return [];
}
