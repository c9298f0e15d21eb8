import { randomUUID } from "node:crypto";
import type { Database } from "../../src/kernel/transaction.ts";
import { DEFAULT_CONFIG } from "../../src/policy/config-file.ts";

const EMPTY = { blockedBy: [], checks: [], reviews: [], requestedReviewers: [], threads: { unresolved: 0 } };

let repositories = 9000;
let time = Date.now() - 600_000;

/** A repository that exists only as rows, for histories that would take minutes to play. */
export async function seedRepository(db: Database, fullName: string, isPrivate = false) {
  const id = ++repositories;
  const tick = () => new Date(++time);
  const insert = (table: any, values: object) => db.insertInto(table).values(values).execute();
  await insert("repositories", {
    id,
    node_id: `R_${id}`,
    installation_id: 1,
    full_name: fullName,
    private: isPrivate,
    access: "ok",
    default_branch: "main",
    config: DEFAULT_CONFIG,
    config_problems: [],
    observed_at: tick(),
    monitor_at: new Date("2100-01-01"),
  });
  const subject = (number: number, kind = "issue", state = "open", title?: string) =>
    insert("subjects", { repository_id: id, number, facts: { ...EMPTY, kind, state, title }, observed_at: tick() });

  return {
    id,
    subject,
    async goal(number: number, stage = "queued", columns: { title?: string; [column: string]: unknown } = {}) {
      const ended = ["merged", "closed", "stopped"].includes(stage);
      const ending = ended && { ending: { outcome: stage, reason: "It ended." }, ended_at: tick() };
      const goal = { id: randomUUID(), repository_id: id, number, requested_by: "ann", stage, created_at: tick() };
      await subject(number, "issue", "open", columns.title).catch(() => "An earlier goal has stored it.");
      await insert("goals", { ...goal, ...ending, ...columns });
      const own = { goal_id: goal.id, repository_id: id };
      return {
        id: goal.id,
        waitsFor: (repository: { id: number }, number: number, state = "pending") =>
          insert("conditions", { ...own, repository_id: repository.id, number, state, source: "command" }),
        found: (issue: number | null, state = "filed") =>
          insert("defects", { ...own, id: randomUUID(), fingerprint: randomUUID(), revision: "r", state, issue }),
        lacked: (name: string, detail = "It was needed.") =>
          insert("capability_gaps", { ...own, name, detail, state: "reported", changed_at: tick() }),
      };
    },
  };
}
