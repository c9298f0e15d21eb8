import { headThatChangesConfig, readConfigAt } from "../github/changed-config.ts";
import type { RepositoryRef } from "../github/client.ts";
import { requestEffect } from "../kernel/effects.ts";
import { transact } from "../kernel/transaction.ts";
import { CONFIG_CHECK } from "../policy/lifecycle/tracking.ts";
import { configCheck } from "../policy/wording/config-check.ts";
import type { App } from "./app.ts";
import { refreshRepository } from "./observe-repository.ts";

/** Puts a check run on the head of any pull request that changes the config. */
export async function checkChangedConfig(app: App, ref: RepositoryRef, number: number): Promise<void> {
  await app.github.budget.admitBackground(ref.installation_id);
  const head = await headThatChangesConfig(app.github, ref, number);
  if (!head) return;
  const repository = await refreshRepository(app, ref);
  const check = configCheck(await readConfigAt(app.github, repository, head));
  await transact(app, (tx) =>
    requestEffect(
      tx,
      { repositoryId: ref.id, number },
      { key: `config:${ref.id}:${head}`, intent: { kind: "check_run", name: CONFIG_CHECK, head, ...check } },
    ),
  );
}
