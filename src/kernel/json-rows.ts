import { type Expression, type RawBuilder, sql } from "kysely";

/** A row that came as JSON, with its times as text. */
export type JsonRow<Row> = {
  [Key in keyof Row]: Row[Key] extends Date | null ? string | Extract<Row[Key], null> : Row[Key];
};

type WithTimes<Row, Key extends keyof Row> = Omit<Row, Key> & { [Time in Key]: Date | Extract<Row[Time], null> };

/** A query's rows as one value, so that many queries can share a round trip. */
export function jsonRows<Row>(query: Expression<Row>): RawBuilder<JsonRow<Row>[]> {
  return sql`(select coalesce(json_agg(each), '[]') from ${query} each)`;
}

/** A key that is left out stays text, and so fails the type check. */
export function withTimes<Row extends object, Key extends keyof Row>(
  rows: Row[],
  ...keys: Key[]
): WithTimes<Row, Key>[] {
  return rows.map((row) => {
    const times = keys.map((key) => [key, row[key] && new Date(String(row[key]))]);
    return { ...row, ...Object.fromEntries(times) };
  });
}
