import { type Migration, sql } from "kysely";

export function statements(list: string[]): Migration {
  return {
    async up(db): Promise<void> {
      for (const statement of list) await sql.raw(statement).execute(db);
    },
  };
}
