import { z } from "zod";

// A backup is gzipped JSON lines: a header, the snapshot's start, each table with its rows after it, and the end.

export const FORMAT = "fixloop-backup";
export const VERSION = 1;

export const StoredCredentials = z.object({ app: z.string().optional(), adminToken: z.string().optional() });
export type StoredCredentials = z.infer<typeof StoredCredentials>;

export const Signature = z.object({ format: z.literal(FORMAT), version: z.int() });
export const Header = z.object({ createdAt: z.iso.datetime(), credentials: StoredCredentials });
export type Header = z.infer<typeof Header>;

export const Start = z.object({ migrations: z.array(z.string()).min(1), sequences: z.record(z.string(), z.string()) });
export type Start = z.infer<typeof Start>;

export const TableStart = z.object({ table: z.string(), columns: z.array(z.string()) });
export type TableStart = z.infer<typeof TableStart>;

export const End = z.object({ rows: z.int() });

/** Each row is a JSON array of its values in Postgres's own text form, which loses nothing of any type. */
export type Batch = TableStart & { rows: string[] };
