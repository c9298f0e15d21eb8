import type { Unit } from "../../protocol/metrics.ts";

const STYLES: Record<Unit, Intl.NumberFormatOptions> = {
  count: {},
  rate: { style: "percent", maximumFractionDigits: 1 },
  seconds: { maximumFractionDigits: 1 },
  dollars: { style: "currency", currency: "USD" },
  turns: { maximumFractionDigits: 1 },
};

const SPANS: [symbol: string, seconds: number][] = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
];

/** A value for people, such as `62.5%`, `3.2 h` or `$1.40`. A `change` has its sign. */
export function formatValue(value: number, unit: Unit, { change = false } = {}): string {
  const style = { ...STYLES[unit], signDisplay: change ? "exceptZero" : "auto" } as const;
  if (unit !== "seconds") return value.toLocaleString("en-US", style);
  const [symbol, seconds] = SPANS.find(([, length]) => Math.abs(value) >= length) ?? ["s", 1];
  return `${(value / seconds).toLocaleString("en-US", style)} ${symbol}`;
}
