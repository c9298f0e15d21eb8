export type MemoryTables = Record<never, never>;
