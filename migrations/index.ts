import type { Migration } from "kysely";
import { kernel } from "./0001-kernel.ts";
import { views } from "./0002-views.ts";
import { metrics } from "./0003-metrics.ts";
import { boards } from "./0004-boards.ts";
import { memory } from "./0005-memory.ts";
import { upkeep } from "./0006-upkeep.ts";

/** Applied in the order of their names. A released migration never changes. */
export const migrations: Record<string, Migration> = {
  "0001-kernel": kernel,
  "0002-views": views,
  "0003-metrics": metrics,
  "0004-boards": boards,
  "0005-memory": memory,
  "0006-upkeep": upkeep,
};
