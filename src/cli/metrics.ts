import type { Command } from "commander";

export function metricsCommands(): Command[] {
  return [];
}
