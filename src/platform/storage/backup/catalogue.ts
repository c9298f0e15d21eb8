import { type Kysely, sql } from "kysely";
import type { Schema } from "../../schema.ts";

export interface Table {
  name: string;
  /** Without generated columns, which the database works out again. */
  columns: { name: string; type: string }[];
}

export interface ForeignKey {
  table: string;
  name: string;
  definition: string;
}

const IN_OUR_SCHEMA = sql`(select oid from pg_namespace where nspname = current_schema())`;

/** Every table with data, whichever migration made it. */
export async function tablesOf(db: Kysely<Schema>): Promise<Table[]> {
  const { rows } = await sql<Table>`
    select relname as name,
      jsonb_agg(jsonb_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) order by attnum) as columns
    from pg_class join pg_attribute on attrelid = pg_class.oid
    where relnamespace = ${IN_OUR_SCHEMA} and relkind = 'r'
      and relname not in ('kysely_migration', 'kysely_migration_lock')
      and attnum > 0 and not attisdropped and attgenerated = ''
    group by relname order by relname`.execute(db);
  return rows;
}

export async function foreignKeysOf(db: Kysely<Schema>): Promise<ForeignKey[]> {
  const { rows } = await sql<ForeignKey>`
    select relname as "table", conname as name, pg_get_constraintdef(pg_constraint.oid) as definition
    from pg_constraint join pg_class on pg_class.oid = conrelid
    where contype = 'f' and connamespace = ${IN_OUR_SCHEMA}`.execute(db);
  return rows;
}

/** The last value of each sequence that has given one. */
export async function sequencesOf(db: Kysely<Schema>): Promise<Record<string, string>> {
  const { rows } = await sql<{ name: string; value: string }>`
    select sequencename as name, last_value::text as value from pg_sequences
    where schemaname = current_schema() and last_value is not null`.execute(db);
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

export async function appliedMigrations(db: Kysely<Schema>): Promise<string[]> {
  const known = await sql`select where to_regclass('kysely_migration') is not null`.execute(db);
  if (known.rows.length === 0) return [];
  const { rows } = await sql<{ name: string }>`select name from kysely_migration order by name`.execute(db);
  return rows.map(({ name }) => name);
}
