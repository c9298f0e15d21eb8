import { once } from "node:events";
import { IncomingMessage } from "node:http";
import { type AddressInfo, Socket } from "node:net";
import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { limitedServer, MAX_CONNECTIONS } from "../../src/platform/connections.ts";
import { MAX_ARRIVING_BYTES, readBody } from "../../src/platform/request-body.ts";
import { head, hearing, rawConnection, rawConnections } from "../acceptance/raw-http.ts";

async function listening() {
  const server = limitedServer((request, response) =>
    readBody(request, MAX_ARRIVING_BYTES).then(
      () => response.end("whole"),
      () => response.destroy(),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("an upload on the oldest connection outlasts the idle ones that came after it", async () => {
  const { server, url } = await listening();
  const open = () => {
    const stream = new PassThrough();
    server.emit("connection", stream);
    return stream;
  };
  const [proxy] = await Promise.all([rawConnection(url), once(server, "connection")]);
  const idle = Array.from({ length: MAX_CONNECTIONS - 1 }, open);

  proxy.socket.write(`${head("POST /", { "content-length": 2 })}a`);
  await once(server, "request");
  open();
  proxy.socket.write("b");
  expect(idle.filter(({ destroyed }) => destroyed)).toHaveLength(1);
  await expect.poll(() => proxy.heard).toContain("whole");
});

test("unfinished bodies are cut off past their common limit, and a small slow one is not", async () => {
  const { url } = await listening();
  const slow = await rawConnection(url, `${head("POST /", { "content-length": 2 })}a`);
  const part = Buffer.alloc(Math.floor(MAX_ARRIVING_BYTES / 10.5));
  const large = await rawConnections(url, 11, head("POST /", { "content-length": part.length + 1 }), part);
  await expect.poll(() => large.filter(({ closed }) => closed).length).toBe(1);
  for (const { socket } of [slow, ...large]) socket.write("b");
  await expect.poll(() => hearing([slow, ...large], "whole").length).toBe(11);
  expect(slow.heard).toContain("whole");
});

test("the common limit holds at each piece, however fast they come, and bodies that ended count for nothing", async () => {
  const piece = Buffer.alloc(MAX_ARRIVING_BYTES / 8);
  const upload = async (pieces: number) => {
    const request = new IncomingMessage(new Socket());
    const body = readBody(request, MAX_ARRIVING_BYTES).catch((error) => error.message);
    await setImmediate();
    for (let sent = 0; sent < pieces; sent++) request.push(piece);
    return { request, body };
  };
  (await upload(8)).request.destroy(new Error("Hung up"));
  (await upload(1)).request.push(null);

  const uploads = [await upload(2), await upload(5), await upload(1)];
  const cutOff = () => uploads.map(({ request }) => request.socket.destroyed);
  expect(cutOff()).toEqual([false, false, false]);
  uploads.push(await upload(1));
  expect(cutOff()).toEqual([false, true, false, false]);
  for (const { request } of uploads) request.destroy(new Error("Hung up"));
  expect(await uploads[1].body).toContain("Too much");
});

test("a body that comes in crumbs is put together in order", async () => {
  const request = new IncomingMessage(new Socket());
  const body = readBody(request, MAX_ARRIVING_BYTES);
  await setImmediate();
  const text = Array.from({ length: 5000 }, (_, number) => `é${number}`).join();
  for (const byte of Buffer.from(text)) request.push(Buffer.of(byte));
  request.push(null);
  expect(await body).toBe(text);
});
