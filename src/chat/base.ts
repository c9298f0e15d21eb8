import type { Cells, Columns } from "../policy/base/cells.ts";

/** The most that `find` takes, since a search has room for 50 conditions. Every other call takes as many. */
export const BATCH_SIZE = 50;

export interface BaseRecord {
  id: string;
  cells: Cells;
}

/** A Lark Base. Each call tries once, and fails with a `ChatError`. Writes to it must not overlap. */
export interface Base {
  id: string;
  /** Whether the operator has named a private repository, or its account. */
  takesPrivate(repositoryFullName: string): boolean;
  /** By the id that it had, since people rename tables, or else by its name. */
  findTable(name: string, knownId: string | undefined): Promise<string | undefined>;
  createTable(name: string, columns: Columns): Promise<string>;
  /** Adds those that are missing, and fails if one has another type. */
  completeColumns(tableId: string, columns: Columns): Promise<void>;
  records(tableId: string, columns: Columns): Records;
}

export interface Records {
  find(keys: string[]): Promise<BaseRecord[]>;
  /** Leaves out only those that Lark says do not exist. */
  get(ids: string[]): Promise<BaseRecord[]>;
  /** Every record's name and key. Fails unless the pages add up to Lark's total. */
  list(): Promise<BaseRecord[]>;
  /** A repeated `token` creates nothing more. */
  create(rows: Cells[], token: string): Promise<BaseRecord[]>;
  update(records: BaseRecord[]): Promise<void>;
  remove(ids: string[]): Promise<void>;
}
