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

function hint(subject: string, action = "edited") {
  const repository = { id: Number.parseInt(subject, 10), node_id: "", full_name: "" };
  wakes.add({ queue: "lifecycle", subject, facts: { action, repository } });
}

test("a lone hint wakes once, at once, and leaves nothing behind", () => {
  hint("1:1");
  expect(woken).toEqual(["lifecycle 1:1"]);
  vi.advanceTimersByTime(REST_MS);
  expect([woken.length, vi.getTimerCount()]).toEqual([1, 0]);
  hint("1:1");
  expect(woken).toHaveLength(2);
});

test("a burst wakes each of its subjects once, when it pauses", () => {
  for (let sent = 0; sent < 100; sent++) {
    hint(`1:${sent % 3}`);
    vi.advanceTimersByTime(REST_MS / 100);
  }
  expect(woken).toEqual(["lifecycle 1:0"]);
  vi.advanceTimersByTime(REST_MS / 5);
  expect(woken.slice(1).sort()).toEqual(["lifecycle 1:0", "lifecycle 1:1", "lifecycle 1:2"]);
});

test("a stream that never pauses is still answered", () => {
  hint("1:1");
  hint("1:2");
  for (let sent = 0; sent < 300; sent++) {
    hint("1:1");
    vi.advanceTimersByTime(REST_MS / 100);
  }
  expect(woken).toContain("lifecycle 1:2");
});

test("a busy repository holds up no other, no command and no merge", () => {
  hint("1:1");
  hint("1:2");
  hint("2:1");
  hint("1:1", "closed");
  for (const queue of ["commands", "commands", null] as const) wakes.add({ queue, subject: "1:1", facts: {} });
  expect(woken).toEqual(["lifecycle 1:1", "lifecycle 2:1", "lifecycle 1:1", "commands 1:1", "commands 1:1"]);
});

test("storms that take turns are gathered until all pause, and hold up no small burst", () => {
  hint("9:1");
  hint("9:2");
  for (let turn = 0; turn < 12; turn++) {
    for (let number = 0; number < 20; number++) hint(`${turn % 4}:${number}`);
    vi.advanceTimersByTime(REST_MS / 20);
  }
  expect(woken).toEqual(["9:1", "0:0", "1:0", "9:2", "2:0", "3:0"].map((subject) => `lifecycle ${subject}`));
  vi.advanceTimersByTime(REST_MS / 20);
  expect(woken).toHaveLength(6 + 4 * 20);
});
