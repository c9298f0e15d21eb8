/** What has been written to a Lark Base. No cell's content is kept. */
export interface BoardsTables {
  base_tables: { base: string; name: string; table_id: string };
  base_rows: {
    base: string;
    table_name: string;
    key: string;
    record_id: string | null;
    /** The idempotency key of a create whose fate is unknown. */
    create_token: string | null;
    /** Of the cells as last read back. Null while a write is unconfirmed. */
    digest: string | null;
    /** Of the source that gave those cells, so that they need not be derived again. */
    version: string | null;
  };
  /** The one right to write to a Base. */
  base_leases: { base: string; holder: string; until: Date };
}
