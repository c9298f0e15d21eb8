import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { Hono } from "hono";

export const APP_TOKEN = `bascn${"Stand0In".repeat(3)}`;

type Fields = Record<string, any>;
type Table = {
  table_id: string;
  name: string;
  fields: { field_name: string; type: number }[];
  rows: Map<string, Fields>;
};

export interface BaseFault {
  /** Matches "METHOD last-part-of-the-path", such as "POST batch_create". */
  call: RegExp;
  /** `late`: it fails, and takes effect just before the next write to its table. `ignored`: it succeeds, and takes no effect. */
  when: "before" | "after" | "late" | "ignored";
  /** One of Lark's codes under HTTP 200. Without it, a gateway's 502. */
  code?: number;
  skip?: number;
}

const WRITE = /^POST (tables|fields|batch_(create|update|delete))$/;
const UUID_V4 = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;

class Refusal extends Error {}
const newId = (prefix: string) => prefix + randomBytes(6).toString("hex");
function demand(condition: unknown, code: number): asserts condition {
  if (!condition) throw new Refusal(String(code));
}

/** One Base, with the limits, codes and shapes of Lark's Bitable API. */
export class BaseStandIn {
  tables: Table[] = [];
  calls: string[] = [];
  fault?: BaseFault | undefined;
  capacity = 20_000;
  longestPage = 500;
  /** The records that a search leaves out and a read calls forbidden, as under advanced permissions. */
  hides = (_fields: Fields) => false;
  /** The records that a search counts but skips, as when the table shifts between two pages. */
  skips = (_fields: Fields) => false;
  #replies = new Map<string, object>();
  #late = new Map<string | undefined, () => unknown>();
  #writing = false;

  readonly app = new Hono().all("/:token/*", async ({ req }) => {
    const [, tableId, ...rest] = req.path.split(`/${req.param("token")}/`)[1]?.split("/") ?? [];
    const call = `${req.method} ${rest.at(-1) ?? "tables"}`;
    const body = req.method === "POST" ? await req.json() : {};
    this.calls.push(call);
    try {
      demand(req.param("token") === APP_TOKEN, 1254040);
      const data = await this.#serially(call, tableId, () => this.#handle(call, tableId, req.query(), body));
      return data ? Response.json({ code: 0, msg: "success", data }) : new Response("bad gateway", { status: 502 });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const code = Number(error.message);
      const limited = code === 99991400 && { status: 429, headers: { "x-ogw-ratelimit-reset": "1" } };
      return Response.json({ code, msg: "refused" }, limited || {});
    }
  });

  reset() {
    const { tables, calls, fault, capacity, longestPage, hides, skips } = new BaseStandIn();
    Object.assign(this, { tables, calls, fault, capacity, longestPage, hides, skips });
    this.#late.clear();
  }

  table(name: string) {
    return this.tables.find((table) => table.name === `Fixloop ${name}`) as Table;
  }

  rows(name: string) {
    return [...this.table(name).rows.values()];
  }

  writes() {
    return this.calls.filter((call) => WRITE.test(call));
  }

  async #serially(call: string, tableId: string | undefined, act: () => object) {
    if (WRITE.test(call)) {
      demand(!this.#writing, 1254291);
      this.#writing = true;
      await setImmediate();
      this.#writing = false;
      this.#late.get(tableId)?.();
      this.#late.delete(tableId);
    }
    const { fault } = this;
    if (!fault?.call.test(call)) return act();
    fault.skip = (fault.skip ?? 0) - 1;
    if (fault.skip >= 0) return act();
    this.fault = undefined;
    if (fault.when === "ignored") return {};
    if (fault.when === "after") act();
    if (fault.when === "late") this.#late.set(tableId, act);
    demand(!fault.code, fault.code ?? 0);
    return undefined;
  }

  #handle(call: string, tableId: string | undefined, query: Fields, body: any): object {
    const page = (items: object[], most: number, total = items.length) => {
      demand(Number(query.page_size ?? 20) <= most, 99992402);
      const start = Number(query.page_token ?? 0);
      const end = start + Math.min(Number(query.page_size ?? 20), this.longestPage);
      const more = end < items.length && { page_token: String(end) };
      return { ...(items.length > 0 && { items: items.slice(start, end) }), total, has_more: Boolean(more), ...more };
    };
    if (call === "GET tables")
      return page(
        this.tables.map(({ table_id, name }) => ({ table_id, name })),
        100,
      );
    if (call === "POST tables") {
      demand(!this.tables.some(({ name }) => name === body.table.name), 1254013);
      demand(body.table.fields[0].type !== 3, 1254012);
      this.tables.push({ table_id: newId("tbl"), name: body.table.name, fields: body.table.fields, rows: new Map() });
      return { table_id: this.tables.at(-1)?.table_id };
    }
    const table = this.tables.find(({ table_id }) => table_id === tableId);
    demand(table, 1254041);
    const { rows, fields } = table;
    const typeOf = (name: string) => fields.find(({ field_name }) => field_name === name)?.type;
    const checked = (cells: Fields) => {
      const filled = Object.entries(cells).filter(([, value]) => value !== null);
      demand(Object.keys(cells).every(typeOf), 1254045);
      demand(
        filled.every(([name, value]) => typeof value === ([1, 3].includes(typeOf(name) ?? 0) ? "string" : "number")),
        1254015,
      );
      return Object.fromEntries(filled);
    };
    const segments = (text: string) => text.split(/(?<=\n)/).map((part) => ({ type: "text", text: part }));
    const view = (record_id: string) => {
      const cells = Object.entries(rows.get(record_id) ?? {}).filter(
        ([name]) => body.field_names?.includes(name) ?? true,
      );
      return {
        record_id,
        fields: Object.fromEntries(cells.map(([name, value]) => [name, typeOf(name) === 1 ? segments(value) : value])),
      };
    };

    switch (call) {
      case "GET fields":
        return page(fields, 100);
      case "POST fields":
        demand(!typeOf(body.field_name), 1254014);
        fields.push(body);
        return { field: body };
      case "POST search": {
        const conditions: any[] | undefined = body.filter?.conditions;
        demand((conditions?.length ?? 0) <= 50, 99992402);
        const matches = (row: Fields) =>
          conditions?.some(({ field_name, value }) => row[field_name] === value[0]) ?? true;
        const found = [...rows].filter(([, row]) => matches(row) && !this.hides(row));
        return page(
          found.filter(([, row]) => !this.skips(row)).map(([id]) => view(id)),
          500,
          found.length,
        );
      }
      case "POST batch_get": {
        const ids: string[] = body.record_ids;
        demand(ids.length > 0 && ids.length <= 100, 99992402);
        const forbidden = ids.filter((id) => rows.has(id) && this.hides(rows.get(id) ?? {}));
        const records = ids.filter((id) => rows.has(id) && !forbidden.includes(id)).map(view);
        return { records, forbidden_record_ids: forbidden, absent_record_ids: ids.filter((id) => !rows.has(id)) };
      }
      case "POST batch_create": {
        demand(UUID_V4.test(query.client_token), 1254037);
        const earlier = this.#replies.get(query.client_token);
        if (earlier) return earlier;
        demand(rows.size + body.records.length <= this.capacity, 1254103);
        const records = body.records.map((record: any) => ({
          record_id: newId("rec"),
          fields: checked(record.fields),
        }));
        for (const record of records) rows.set(record.record_id, { ...record.fields });
        this.#replies.set(query.client_token, { records });
        return { records };
      }
      case "POST batch_update":
        demand(
          body.records.every(({ record_id }: any) => rows.has(record_id)),
          1254043,
        );
        for (const { record_id, fields } of body.records)
          rows.set(record_id, checked({ ...rows.get(record_id), ...fields }));
        return { records: body.records };
      case "POST batch_delete":
        demand(body.records.length <= 500 && body.records.every((id: string) => rows.has(id)), 1254043);
        return { records: body.records.map((record_id: string) => ({ record_id, deleted: rows.delete(record_id) })) };
      default:
        throw new Error(`The stand-in has no ${call}`);
    }
  }
}
