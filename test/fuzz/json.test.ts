import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ZodError } from "zod";
import { countValues } from "../../src/api/count-values.ts";
import { explainGhView } from "../../src/policy/lifecycle/gh-view.ts";
import { TurnFailure } from "../../src/runner/failure.ts";
import { ClaudeEvent, TokenMeter } from "../../src/runner/hosts/claude-events.ts";
import { codexAnswer } from "../../src/runner/hosts/codex-events.ts";
import { eventIn } from "../../src/runner/hosts/ending.ts";
import { reduceDelivery } from "../../src/webhooks/reduce.ts";
import { cases, damaged, madeOf } from "./support.ts";

const NOW = new Date("2026-03-02T12:00:00Z");
const AT = "2026-03-02T10:00:00Z";

/** The result, or nothing if `run` throws the error that it is meant to. */
function unlessRefused<Value>(run: () => Value, isOwn: (error: any) => boolean) {
  try {
    return run();
  } catch (error) {
    if (!isOwn(error)) throw error;
    return undefined;
  }
}

test("no JSON has more values than were counted, and what stands in a string is not counted", () => {
  const valuesIn = (value: unknown): number =>
    Object.values(typeof value === "object" && value ? value : {}).reduce((sum: number, v) => sum + valuesIn(v), 1);
  const property = fc.property(fc.jsonValue(), (value) => {
    const json = JSON.stringify(value);
    expect(countValues(json)).toBeGreaterThanOrEqual(valuesIn(value));
    expect(countValues(json)).toBeLessThanOrEqual(2 * valuesIn(value));
    expect(countValues(JSON.stringify([json, `${json}\\`]))).toBe(3);
  });
  fc.assert(property, cases(200));
});

const DELIVERIES: { name: string; examples: object[] }[] = createRequire(import.meta.url)("@octokit/webhooks-examples");
const READ = /^(issues|issue_comment|pull_request(_review)?|check_(run|suite)|status|push|installation\w*)$/;

test.each(DELIVERIES.filter(({ name }) => READ.test(name)))(
  "a damaged $name delivery is refused, or reduced to what Postgres can store and to none of its prose",
  ({ name, examples }) => {
    const prose = (key: string, value: unknown) =>
      /url$/.test(key) ? undefined : /^(body|title|message|email)$/.test(key) ? "/fixloop fix PROSE" : value;
    const payloads = examples.slice(0, 3).map((example) => damaged(JSON.parse(JSON.stringify(example, prose))));
    const property = fc.property(fc.oneof(...payloads), (payload) => {
      const reduced = unlessRefused(
        () => reduceDelivery(name, payload),
        (error) => error instanceof ZodError,
      );
      expect(JSON.stringify(reduced ?? null)).not.toMatch(/PROSE|\\u0000|\\ud[89a-f]/);
    });
    fc.assert(property, cases(40));
  },
);

test("gh's view is explained the same in any order and case, and a damaged one is explained or refused", () => {
  const check = (name: string, conclusion: string) => ({ name, status: "COMPLETED", conclusion, startedAt: AT });
  const review = (login: string, state: string, submittedAt: string | null) => ({
    author: { login },
    state,
    submittedAt,
  });
  const checks = [check("a", "SUCCESS"), check("b", "FAILURE"), { context: "c", state: "PENDING" }];
  const reviews = [
    review("ada", "CHANGES_REQUESTED", AT),
    review("ada", "APPROVED", "2026-03-02T11:00:00Z"),
    review("bo", "PENDING", null),
  ];
  const view = { state: "OPEN", mergeable: "MERGEABLE", mergeStateStatus: "CLEAN", statusCheckRollup: checks, reviews };
  const explain = (json: unknown) => explainGhView(json, NOW, "Input");
  const inOrder = <Item>(all: Item[], some: Item[]) => all.filter((item) => some.includes(item));
  const reordered = fc.property(fc.shuffledSubarray(checks), fc.shuffledSubarray(reviews), (some, others) => {
    const lowerCase = JSON.stringify({ ...view, statusCheckRollup: some, reviews: others }).replace(
      /"[A-Z_]+"/g,
      (word) => word.toLowerCase(),
    );
    expect(explain(JSON.parse(lowerCase))).toEqual(
      explain({ ...view, statusCheckRollup: inOrder(checks, some), reviews: inOrder(reviews, others) }),
    );
  });
  fc.assert(reordered, cases(200));
  const refused = (error: Error) => error.message.startsWith("Input is not a pull request");
  fc.assert(
    fc.property(damaged(view), (json) => void unlessRefused(() => explain(json), refused)),
    cases(200),
  );
});

const noise = madeOf(["{", "}", '"type":', '"result"', "null", "Warning", " ", "[]"], 5);

test("Codex's events give the same answer among other lines, and damaged ones an answer or a turn's failure", () => {
  const events = [
    { type: "item.completed", item: { type: "agent_message", text: '{"summary":"Done"}' } },
    { type: "turn.completed", usage: { input_tokens: 9, cached_input_tokens: 4, output_tokens: 2 } },
  ];
  const answer = (lines: unknown, between: string) =>
    codexAnswer((lines as unknown[]).map((event) => JSON.stringify(event)).join(between), "", undefined);
  const property = fc.property(noise, damaged(events), (other, broken) => {
    expect(answer(events, `\r\n${other}\r\n`)).toMatchObject({ result: { summary: "Done" }, usage: { tokens: 7 } });
    const answered = unlessRefused(
      () => answer(broken, "\n"),
      (error) => error instanceof TurnFailure,
    );
    expect(answered?.usage?.tokens ?? 0).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, cases(200));
});

test("Claude's stream adds up to the last counts of its replies, among other lines", () => {
  const reply = fc.record({ input: fc.nat(1e6), outputs: fc.array(fc.nat(1e6), { minLength: 1 }) });
  const property = fc.property(fc.array(reply), noise, (replies, other) => {
    const events = replies.flatMap(({ input, outputs }) => [
      { type: "message_start", message: { usage: { input_tokens: input, output_tokens: 1 } } },
      ...outputs.map((output_tokens) => ({ type: "message_delta", usage: { output_tokens } })),
    ]);
    const meter = new TokenMeter();
    for (const line of events.flatMap((event) => [other, `${JSON.stringify({ type: "stream_event", event })}\r`])) {
      const read = eventIn(line, ClaudeEvent);
      if (read?.type === "stream_event") meter.note(read.event);
    }
    expect(meter.total).toBe(replies.reduce((sum, { input, outputs }) => sum + input + Number(outputs.at(-1)), 0));
  });
  fc.assert(property, cases(100));
});
