import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline as connect } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import type { z } from "zod";
import { syncFolder } from "../../private-file.ts";
import { type Batch, End, FORMAT, Header, Signature, Start, TableStart, VERSION } from "./format.ts";
import { line } from "./snapshot.ts";

/** Several times the row of the largest patch. */
const LONGEST_LINE = 64 * 1024 * 1024;
const BATCH_CHARACTERS = 512 * 1024;

export type Backup = Header & Start & { batches: AsyncIterable<Batch> };

class Damaged extends Error {}

/** Lends a backup's content. Its batches throw, at their end at the latest, unless the file is whole. */
export async function readBackup<Result>(path: string, use: (backup: Backup) => Promise<Result>): Promise<Result> {
  const lines = linesOf(path);
  const next = async (): Promise<string> => (await lines.next()).value ?? "";
  try {
    const first = await next();
    if (!first.startsWith(`{"format":"${FORMAT}"`)) throw new Error(`${path} is not a Fixloop backup.`);
    if (parse(Signature, first).version > VERSION) throw newerBackup("its format is unknown");
    return await use({ ...parse(Header, first), ...parse(Start, await next()), batches: batchesOf(lines) });
  } catch (error) {
    throw error instanceof Damaged ? new Error(`${path} is cut short or damaged.`, { cause: error }) : error;
  } finally {
    await lines.return(undefined);
  }
}

export function newerBackup(sign: string): Error {
  return new Error(`The backup was made by a newer Fixloop (${sign}). Upgrade this installation first.`);
}

/** Writes a private file, whole or not at all, and reads it back before it takes its name. Returns its rows. */
export async function writeBackup(
  path: string,
  header: Header,
  snapshot: AsyncIterable<string | Buffer>,
  signal: AbortSignal,
): Promise<number> {
  const draft = `${path}.${randomUUID()}.partial`;
  async function* content(): AsyncGenerator<string | Buffer> {
    yield line({ format: FORMAT, version: VERSION, ...header });
    yield* snapshot;
  }
  try {
    const file = createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(content, createGzip(), file, { signal });
    const rows = await readBackup(draft, countRows).catch(() => {
      throw new Error("The snapshot ended early. If the server was starting or stopping, try again.");
    });
    await rename(draft, path);
    await syncFolder(dirname(path));
    return rows;
  } catch (error) {
    const { code, path: at } = error as NodeJS.ErrnoException;
    throw at === draft ? new Error(`Cannot write ${path} (${code}).`) : error;
  } finally {
    await rm(draft, { force: true });
  }
}

/** A backup may replace an earlier one or an empty file, but a slip of the hand must not cost any other. */
export async function requireReplaceable(path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (!existing || (existing.isFile() && existing.size === 0)) return;
  if (existing.isFile() && (await readBackup(path, async () => true).catch(() => false))) return;
  throw new Error(`${path} exists, and is not a backup that could be replaced. Choose another name.`);
}

async function countRows({ batches }: Backup): Promise<number> {
  let count = 0;
  for await (const { rows } of batches) count += rows.length;
  return count;
}

async function* batchesOf(lines: AsyncIterable<string>): AsyncGenerator<Batch> {
  let table: TableStart | undefined;
  let rows: string[] = [];
  let characters = 0;
  let count = 0;
  let promised: number | undefined;
  for await (const text of lines) {
    const isRow = text.startsWith("[");
    if (promised !== undefined || (isRow && !table)) throw new Damaged();
    if (table && rows.length > 0 && (!isRow || characters >= BATCH_CHARACTERS)) {
      yield { ...table, rows };
      count += rows.length;
      rows = [];
      characters = 0;
    }
    if (isRow) {
      rows.push(text);
      characters += text.length;
    } else if (text.startsWith('{"table"')) table = parse(TableStart, text);
    else promised = parse(End, text).rows;
  }
  if (promised !== count) throw new Damaged();
}

/** Not readline, which in some versions also ends a line at characters that JSON leaves unescaped. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let rest = "";
  let hasBegun = false;
  try {
    // Errors come out of the iteration.
    for await (const chunk of connect(createReadStream(path), createGunzip(), () => {}).setEncoding("utf8")) {
      const parts: string[] = chunk.split("\n");
      parts[0] = rest + parts[0];
      rest = parts.pop() ?? "";
      hasBegun = true;
      if (rest.length > LONGEST_LINE) return;
      yield* parts;
    }
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall) throw new Error(`Cannot read ${path} (${code}).`);
    if (hasBegun) throw new Damaged();
  }
}

/** The parser's own message is dropped, since it quotes the text, which may hold a key. */
function parse<Value>(schema: z.ZodType<Value>, text: string): Value {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new Damaged();
  }
}
