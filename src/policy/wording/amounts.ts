import { millisecondsBetween, SECOND } from "../../platform/clock.ts";
import { formatValue } from "../metrics/format.ts";

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(from: Date, to: Date): string {
  const seconds = Math.max(0, millisecondsBetween(from, to) / SECOND);
  return formatValue(seconds, "seconds").replace(/(?<=\d\d)\.\d/, "");
}

/** What hosts reported, which may be nothing. */
export function spending({ costUsd, tokens }: { costUsd?: number | null; tokens?: number | null }): string[] {
  return [
    typeof costUsd === "number" && formatValue(costUsd, "dollars"),
    typeof tokens === "number" && counted(tokens, "token"),
  ].filter((part) => part !== false);
}

export function capitalised(words: string): string {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A name such as `follow_up`, as words. */
export function spelledOut(name: string): string {
  return name.replaceAll("_", " ");
}
