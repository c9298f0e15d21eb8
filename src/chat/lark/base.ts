import { z } from "zod";
import type { ColumnType } from "../../policy/base/cells.ts";
import type { Base } from "../base.ts";
import { ChatError } from "../errors.ts";
import { type LarkApp, larkCaller } from "./client.ts";
import { allPages } from "./pages.ts";
import { larkRecords } from "./records.ts";

const PAGE_SIZE = 100;

/** Lark shows a text field's value as it is, and never as a formula or as Markdown. */
const FIELD_TYPES: Record<ColumnType, number> = { text: 1, number: 2, choice: 3, time: 5 };

const Table = z.object({ table_id: z.string(), name: z.string() });
const Field = z.object({ field_name: z.string(), type: z.number() });
const Created = z.object({ data: z.object({ table_id: z.string() }) });

export function larkBase(app: LarkApp, app_token: string, privatePlaces: string[]): Base {
  const call = larkCaller(app);
  return {
    id: app_token,

    takesPrivate(repositoryFullName): boolean {
      const repository = repositoryFullName.toLowerCase();
      return privatePlaces.some((place) => repository === place || repository.startsWith(`${place}/`));
    },

    async findTable(name, knownId): Promise<string | undefined> {
      const tables = await allPages(call, Table, ({ bitable }, cursor) =>
        bitable.appTable.list({ path: { app_token }, params: { page_size: PAGE_SIZE, ...cursor } }),
      );
      return (tables.find(({ table_id }) => table_id === knownId) ?? tables.find((it) => it.name === name))?.table_id;
    },

    // Lark refuses a second table or field of one name, so neither needs an idempotency key.
    async createTable(name, columns): Promise<string> {
      const fields = Object.entries(columns).map(([field_name, type]) => ({ field_name, type: FIELD_TYPES[type] }));
      const data = { table: { name, default_view_name: "All", fields } };
      const created = await call(Created, ({ bitable }) => bitable.appTable.create({ path: { app_token }, data }));
      return created.data.table_id;
    },

    async completeColumns(table_id, columns): Promise<void> {
      const path = { app_token, table_id };
      const fields = await allPages(call, Field, ({ bitable }, cursor) =>
        bitable.appTableField.list({ path, params: { page_size: PAGE_SIZE, ...cursor } }),
      );
      for (const [field_name, type] of Object.entries(columns)) {
        const data = { field_name, type: FIELD_TYPES[type] };
        const found = fields.find((field) => field.field_name === field_name);
        if (!found) await call(z.unknown(), ({ bitable }) => bitable.appTableField.create({ path, data }));
        else if (found.type !== data.type) {
          throw new ChatError(400, `The field "${field_name}" is not a ${type} field: rename it, or change it back`);
        }
      }
    },

    records: (table_id, columns) => larkRecords(call, { app_token, table_id }, columns),
  };
}
