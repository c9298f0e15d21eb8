import { sql } from "kysely";
import type { Repo } from "../support/repo.ts";

export function goalOf({ world, name }: Repo, number: number) {
  return world.db
    .selectFrom("goals")
    .innerJoin("repositories", "repositories.id", "repository_id")
    .selectAll("goals")
    .where("full_name", "=", name)
    .where("number", "=", number)
    .executeTakeFirstOrThrow();
}

/** Damages a goal's row so that advancing it throws. Returns the repair. */
export async function breakGoal(repo: Repo, number: number) {
  const { id } = await goalOf(repo, number);
  const store = (json: string) =>
    sql`update goals set setbacks = ${json}::text::jsonb where id = ${id}`.execute(repo.world.db);
  await store("null");
  return () => store("[]");
}
