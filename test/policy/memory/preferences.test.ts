import { expect, test } from "vitest";
import { parseCommands } from "../../../src/policy/commands/parse.ts";
import { agreedHours, readPreference } from "../../../src/policy/memory/preferences.ts";
import { MEMORY_REPLIES } from "../../../src/policy/memory/wording.ts";

const miss = (kind: string) => ({ name: "near_miss", hint: { kind } });

test.each([
  ["remember: after #12, use tabs", { name: "remember", guidance: "after #12, use tabs" }],
  ["remember\nuse tabs", miss("no_preference")],
  [`remember ${"x".repeat(1001)}`, miss("long_preference")],
  ["FORGET `P-1A2B3C4D`, it is obsolete", { name: "forget", id: "p-1a2b3c4d" }],
  ["forget c-1a2b3c4d5e6f.", { name: "forget", id: "c-1a2b3c4d5e6f" }],
  ["forget all but p-1a2b3c4d", miss("memory_id")],
  ["forget p-1a2b3c4d p-1a2b3c4e", miss("memory_id")],
  ["forget it", miss("memory_id")],
  ["rate GOOD!", { name: "rate", rating: "good", guidance: "" }],
  ["rate **bad** - too large", { name: "rate", rating: "bad", guidance: "too large" }],
  ["rate goodish", miss("rating")],
  ["rate good|bad", miss("rating")],
  ["rate not good", miss("rating")],
  ["remembr tabs", { name: "near_miss", hint: { kind: "spelling", suggestion: "remember" } }],
])("/fixloop %.40s", (words, command) => expect(parseCommands(`/fixloop ${words}`)).toEqual([command]));

test.each([
  ["Note: keep it small", { surface: "planning", text: "Note: keep it small", hours: null }],
  ["ping nobody outside 09:00-17:00 UTC", { surface: "planning", hours: null }],
  ["Patch planning :tests first", { surface: "planning", text: "tests first" }],
  ["PR description: be brief", { surface: "description", text: "be brief" }],
  [
    "notification hours: Mon, Wed 9:00 – 17:30, Europe/Berlin.",
    { surface: "hours", hours: { timeZone: "Europe/Berlin", days: [1, 3], from: 540, to: 1050 } },
  ],
])("remember %s", (words, preference) => expect(readPreference(words)).toMatchObject(preference));

test.each(["9-5 UTC", "09:00-17:00", "09:00-17:00 CET", "weekdays 09:00-17:00 UTC", "09:00-17:00 UTC or so"])(
  "the hours %s are not exact",
  (hours) => expect(readPreference(`hours: ${hours}`)).toBe("inexact_hours"),
);

test("a label alone is no preference", () => expect(readPreference("summary: \u200B")).toBe("empty"));

test("one window spelt twice is no conflict, and two windows are", () => {
  const agreed = (...texts: string[]) => agreedHours(texts.map((text) => readPreference(`hours: ${text}`) as any));
  expect(agreed("mon-tue 9:00-17:00 utc", "tue,mon 09:00-17:00 UTC")).toMatchObject({ days: [1, 2], from: 540 });
  expect([agreed("9:00-17:00 UTC", "9:00-17:00 Asia/Tokyo"), agreed()]).toEqual([undefined, undefined]);
});

test("the longest list fits a comment, and carries no command", () => {
  const texts = ["`".repeat(1000), "x\n/fixloop stop"];
  for (const text of texts) {
    const list = MEMORY_REPLIES.preferences(Array(50).fill({ id: "p-1a2b3c4d", surface: "description", text }));
    expect([list.length < 65_536, parseCommands(list)]).toEqual([true, []]);
  }
});
