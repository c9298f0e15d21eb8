import type { Generated } from "kysely";
import type { WorkKind } from "../../protocol/upkeep.ts";

export type UpkeepTables = {
  /** Work whose last try failed. The row goes when the work succeeds. */
  failures: {
    id: Generated<number>;
    kind: WorkKind;
    /** The inbox entry's id, the effect's key or the goal's id. */
    key: string;
    /** Where it failed: a queue, or `claim`. */
    queue: string;
    repository_id: number | null;
    number: number | null;
    tries: number;
    /** The tries that neither an outage nor a refusal explains. */
    faults: number;
    error: string;
    parked_at: Date | null;
    /** Null if only a person can have it tried again. */
    retry_at: Date | null;
  };
};
