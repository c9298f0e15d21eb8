import { expect, test } from "vitest";
import { TaskBell } from "../../src/workflows/turns/bell.ts";

test("a long poll that begins to wait just after the shutdown does not wait", async () => {
  const bell = new TaskBell();
  bell.close();
  const waited = bell.wait(bell.rings, 1000, new AbortController().signal).then(() => "answered");
  expect(await Promise.race([waited, new Promise((done) => setImmediate(done, "waiting"))])).toBe("answered");
});
