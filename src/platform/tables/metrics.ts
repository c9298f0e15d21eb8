export type MetricsTables = Record<never, never>;
