import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { PacedWakes } from "../../src/webhooks/paced-wakes.ts";

const REST_MS = 2000;
let woken: string[];
let wakes: PacedWakes;

beforeEach(() => {
  vi.useFakeTimers();
  woken = [];
  const wake = async (queue: string, subject: string) => void woken.push(`${queue} ${subject}`);
  wakes = new PacedWakes({ queues: { wake }, timers: { retryMs: REST_MS } } as any);
});
afterEach(() => void vi.useRealTimers());

const hint = (subject: string, action = "edited") => wakes.add({ queue: "lifecycle", subject, facts: { action } });

test("a lone hint wakes once, at once, and leaves nothing behind", () => {
  hint("1:1");
  expect(woken).toEqual(["lifecycle 1:1"]);
  vi.advanceTimersByTime(REST_MS);
  expect([woken.length, vi.getTimerCount()]).toEqual([1, 0]);
  hint("1:1");
  expect(woken).toHaveLength(2);
});

test("a stream of hints wakes once in each rest, and once after its last", () => {
  for (let sent = 0; sent < 25; sent++) {
    vi.advanceTimersByTime(REST_MS / 10);
    hint("1:1");
  }
  expect(woken).toHaveLength(3);
  vi.runAllTimers();
  expect(woken).toHaveLength(4);
});

test("a resting subject holds up no other subject, no command and no merge", () => {
  hint("1:1");
  hint("1:2");
  hint("1:1", "closed");
  for (const queue of ["commands", "commands", null] as const) wakes.add({ queue, subject: "1:1", facts: {} });
  expect(woken).toEqual(["lifecycle 1:1", "lifecycle 1:2", "lifecycle 1:1", "commands 1:1", "commands 1:1"]);
});
