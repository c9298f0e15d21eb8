import { z } from "zod";
import { type Cell, type Cells, type Columns, type ColumnType, KEY, NAME } from "../../policy/base/cells.ts";
import type { BaseRecord, Records } from "../base.ts";
import { ChatError } from "../errors.ts";
import type { Call } from "./client.ts";
import { allPages } from "./pages.ts";

const PAGE_SIZE = 500;

const LarkRecord = z.object({ record_id: z.string(), fields: z.looseObject({}).nullish() });
const Batch = z.object({
  data: z.object({ records: z.array(LarkRecord).nullish(), absent_record_ids: z.array(z.string()).nullish() }),
});
/** Text is written as a string, and read as its segments. */
const Text = z
  .string()
  .or(z.array(z.object({ text: z.string() })).transform((all) => all.map((it) => it.text).join("")));

type Path = { app_token: string; table_id: string };
type Query = { field_names?: string[]; filter?: { conjunction: "or"; conditions: Condition[] } };
type Condition = { field_name: string; operator: "is"; value: string[] };

export function larkRecords(call: Call, path: Path, columns: Columns): Records {
  const read = ({ record_id, fields }: z.infer<typeof LarkRecord>): BaseRecord => ({
    id: record_id,
    cells: Object.fromEntries(Object.entries(columns).map(([name, type]) => [name, cellOf(fields?.[name], type)])),
  });

  async function search(data: Query): Promise<BaseRecord[]> {
    const records = await allPages(call, LarkRecord, ({ bitable }, cursor) =>
      bitable.appTableRecord.search({ path, params: { page_size: PAGE_SIZE, ...cursor }, data }),
    );
    return records.map(read);
  }

  return {
    list: () => search({ field_names: [NAME, KEY] }),

    async find(keys): Promise<BaseRecord[]> {
      const conditions = keys.map((key): Condition => ({ field_name: KEY, operator: "is", value: [key] }));
      return keys.length === 0 ? [] : search({ filter: { conjunction: "or", conditions } });
    },

    async get(record_ids): Promise<BaseRecord[]> {
      if (record_ids.length === 0) return [];
      const { data } = await call(Batch, ({ bitable }) =>
        bitable.appTableRecord.batchGet({ path, data: { record_ids } }),
      );
      const records = (data.records ?? []).map(read);
      const accountedFor = new Set([...records.map(({ id }) => id), ...(data.absent_record_ids ?? [])]);
      if (record_ids.every((id) => accountedFor.has(id))) return records;
      throw new ChatError(403, "Lark withholds records: under advanced permissions, the app must manage the Base");
    },

    async create(rows, client_token): Promise<BaseRecord[]> {
      const records = rows.map((cells) => ({ fields: filled(cells) }));
      const { data } = await call(Batch, ({ bitable }) =>
        bitable.appTableRecord.batchCreate({ path, params: { client_token }, data: { records } }),
      );
      return (data.records ?? []).map(read);
    },

    // Lark empties a cell that is set to null, which the SDK's types for this call leave out.
    async update(records): Promise<void> {
      const url = `/open-apis/bitable/v1/apps/${path.app_token}/tables/${path.table_id}/records/batch_update`;
      const data = { records: records.map(({ id, cells }) => ({ record_id: id, fields: cells })) };
      await call(z.unknown(), (client) => client.request({ method: "POST", url, data }));
    },

    async remove(records): Promise<void> {
      await call(z.unknown(), ({ bitable }) => bitable.appTableRecord.batchDelete({ path, data: { records } }));
    },
  };
}

function filled(cells: Cells): Record<string, string | number> {
  return Object.fromEntries(Object.entries(cells).flatMap(([name, cell]) => (cell === null ? [] : [[name, cell]])));
}

/** An empty cell is left out of its record, and a number may come as a string. */
function cellOf(value: unknown, type: ColumnType): Cell {
  if (value === undefined || value === null) return null;
  return type === "number" || type === "time" ? Number(value) : Text.safeParse(value).data || null;
}
