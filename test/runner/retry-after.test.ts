import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Client } from "../../src/runner/client.ts";

const RECEIPT = { turn: randomUUID(), outcome: "released", reasons: [] };

test.each([
  ["seconds", () => "1"],
  ["a date", (until: number) => new Date(until + 1000).toUTCString()],
])("after a 429 the runner stays away for as long as Retry-After says in %s", async (_, header) => {
  let until: number | undefined;
  let calls = 0;
  const server = createServer((_request, response) => {
    calls++;
    until ??= Date.now() + 1000;
    if (Date.now() < until) response.writeHead(429, { "retry-after": header(until) }).end();
    else response.end(JSON.stringify(RECEIPT));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const client = new Client(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, "token", () => {});

  expect(await client.release(RECEIPT.turn, { reason: "shutdown" }, new AbortController().signal)).toEqual(RECEIPT);
  expect(calls).toBe(2);
});
