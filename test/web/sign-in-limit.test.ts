import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { MAX_OPEN_SIGN_INS, signInRoutes } from "../../src/web/dashboard/sign-in.ts";

test("only so many codes are checked with GitHub at once", async () => {
  const asked: ServerResponse[] = [];
  const github = createServer((_request, response) => asked.push(response));
  await once(github.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void github.close());
  const client = { webUrl: `http://127.0.0.1:${(github.address() as AddressInfo).port}` };
  const routes = signInRoutes({ clock: () => new Date() } as any, { client, secret: "s" } as any, {} as any);
  const { headers } = await routes.request("/auth/github");
  const trip = new URL(headers.get("location") as string).searchParams;
  const cookie = headers.getSetCookie()[0]?.split(";")[0] as string;
  const comeBack = async () =>
    routes.request(`${trip.get("redirect_uri")}?code=wrong&state=${trip.get("state")}`, { headers: { cookie } });
  const refuseAll = async (count: number) => {
    await expect.poll(() => asked.length).toBe(count);
    for (const response of asked.splice(0)) response.end('{"error":"bad_verification_code"}');
  };

  const open = Promise.all(Array.from({ length: MAX_OPEN_SIGN_INS }, comeBack));
  expect((await comeBack()).status).toBe(429);
  await refuseAll(MAX_OPEN_SIGN_INS);
  await open;
  const [later] = await Promise.all([comeBack(), refuseAll(1)]);
  expect(later.status).toBe(401);
});
