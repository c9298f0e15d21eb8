import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { load } from "./setup.ts";

vi.setConfig({ testTimeout: 60_000 });

const env = { LARK_APP_ID: "cli_1", LARK_APP_SECRET: "app" };
const EXAMPLE = /```yaml\n(.*?)```/s.exec(readFileSync("docs/boards.md", "utf8"))?.[1] ?? "";
const TOKEN = "ExampleBaseToken0123456789";

test.each([
  ["as it is", EXAMPLE],
  [
    "with a BOM, CRLF and keys in capitals",
    `\uFEFF${EXAMPLE.replace(/\w+:/g, (key) => key.toUpperCase()).replaceAll("\n", "\r\n")}`,
  ],
  ["with the Base's address", EXAMPLE.replace(TOKEN, `https://acme.larksuite.com/base/${TOKEN}?table=tbl1&view=vew1`)],
  ["without brackets", EXAMPLE.replace(/[[\]]/g, "").replace("acme", "ACME")],
])("reads the manual's example %s, and starts no bot", async (_, yaml) => {
  const { base, providers, secrets } = await load(yaml, env);
  expect([base?.id, providers, secrets]).toEqual([TOKEN, [], ["app"]]);
  const names = ["Acme/app", "octo/ledger", "octo/ledger2", "acme2/app"];
  expect(names.map((name) => base?.takesPrivate(name))).toEqual([true, true, false, false]);
});

test("no private repository is taken by default, and a channel still asks for a bot", async () => {
  const yaml = `lark:\n  channel: oc_1\n  base:\n    app_token: ${TOKEN}`;
  await expect(load(yaml, env)).rejects.toThrow("LARK_ENCRYPT_KEY is not set");
  const { base, providers } = await load(yaml, { ...env, LARK_ENCRYPT_KEY: "key" });
  expect([base?.takesPrivate("acme/app"), providers.length]).toEqual([false, 1]);
});

test.each([
  ["lark:\n  base:", "Line 2: lark.base.app_token is missing"],
  [
    `lark:\n  base:\n    app_token: https://a.larksuite.com/wiki/${TOKEN}`,
    "Line 3: lark.base.app_token must be a Base's token",
  ],
  [EXAMPLE.replace("acme", '"*"'), "must be an owner or owner/repository"],
  [`slack:\n  base:\n    app_token: ${TOKEN}`, "Line 2: slack.base is not a known key"],
])("refuses %j", async (yaml, problem) => {
  await expect(load(yaml, env)).rejects.toThrow(problem);
});
