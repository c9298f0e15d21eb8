import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { SHOP, setUp } from "./harness.ts";

test("a code works once, for the App's own secret, callback and verifier", async () => {
  const { signIn, ok } = await setUp();
  const pkce = {
    code_challenge: createHash("sha256").update("verifier").digest("base64url"),
    code_challenge_method: "S256",
  };
  const granted = await signIn("bob", pkce, { code_verifier: "verifier" });
  expect(await ok(granted.access_token, "GET /user")).toMatchObject({ login: "bob" });
  expect(await granted.again()).toEqual({ error: "bad_verification_code" });
  expect((await signIn("bob", pkce, { code_verifier: "other" })).error).toBe("bad_verification_code");
  expect((await signIn("bob", {}, { client_secret: "wrong" })).error).toBe("incorrect_client_credentials");
  expect((await signIn("bob", {}, { redirect_uri: "http://127.0.0.1/else" })).error).toBe("redirect_uri_mismatch");
});

test("a person's installations list only the repositories in which they have a role", async () => {
  const { signIn, ok, alice } = await setUp();
  await alice.createRepository("open", { "a.txt": "a" });
  const { access_token } = await signIn("bob");
  expect((await ok(access_token, "GET /user/installations")).installations).toEqual([]);
  await ok("alice", `PUT ${SHOP}/collaborators/bob`);
  const [{ id }] = (await ok(access_token, "GET /user/installations")).installations;
  expect((await ok(access_token, `GET /user/installations/${id}/repositories`)).repositories).toMatchObject([
    { full_name: "alice/shop", permissions: { pull: true, push: true, admin: false } },
  ]);
});
