export type BoardsTables = Record<never, never>;
