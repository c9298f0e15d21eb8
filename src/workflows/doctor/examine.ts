import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import { locateRepository } from "../../github/access.ts";
import { latestDeliveries, readHook, readInstallations, readRegistration } from "../../github/app-setup.ts";
import type { RepositoryRef } from "../../github/client.ts";
import { statusOf } from "../../github/errors.ts";
import { findRepositoryByName } from "../../kernel/repositories.ts";
import { SECOND } from "../../platform/clock.ts";
import { readManifest } from "../../platform/manifest.ts";
import { judgeConfigs, judgeDryRuns } from "../../policy/doctor/repository.ts";
import { judgeEvents, judgeInstallations, judgePermissions, judgeWebhook } from "../../policy/doctor/setup.ts";
import type { Verdict } from "../../policy/doctor/verdict.ts";
import { judgeParked } from "../../policy/doctor/work.ts";
import type { Checkup, Finding } from "../../protocol/doctor.ts";
import { type App, serves } from "../app.ts";
import { parkedWork } from "../upkeep/parked.ts";
import { checkGoal, checkQueue, checkRunners, readConfigs, scopeOf } from "./probes.ts";

export interface Target {
  repository?: string;
  number?: number;
}

/** Twice this is within the time that the command waits for its answer. */
const PATIENCE = 12 * SECOND;

/** Runs every check. It only reads, and a part that is down fails its own checks and no others. */
export async function examine(app: App, { repository: name, number }: Target): Promise<Checkup> {
  const { github, db } = app;
  const manifest = readManifest();
  const checks: Finding[] = [];
  let repository: RepositoryRef | undefined;
  if (name) {
    const located = await finding("repository", async () => {
      repository = await locateRepository(github, name);
      if (!serves(app, repository?.full_name ?? name))
        return { ok: false, detail: `The owner of ${name} is not served. Add the account to FIXLOOP_ACCOUNTS.` };
      return repository
        ? { ok: true, detail: `The App is installed on ${repository.full_name}.` }
        : { ok: false, detail: `The App is not installed on ${name}, or it does not exist. Install it there.` };
    });
    checks.push(located);
    repository ??= await inTime(findRepositoryByName(db, name)).catch(() => undefined);
  }

  const target = repository;
  const registration = readRegistration(github);
  const configs = name && !target ? undefined : readConfigs(app, target);
  const scope = scopeOf(app, target, number);
  const found = await Promise.all([
    target && number ? finding("goal", () => checkGoal(app, target, number)) : undefined,
    finding("permissions", async () => judgePermissions(manifest, await registration)),
    finding("events", async () => judgeEvents(manifest, await registration)),
    finding("installations", async () => {
      const installations = await readInstallations(github, target?.installation_id);
      return judgeInstallations(
        manifest,
        installations.filter(({ account }) => serves(app, account?.login ?? "")),
      );
    }),
    finding("webhook", async () => {
      const hook = await readHook(github);
      return judgeWebhook(hook, hook ? await latestDeliveries(github) : []);
    }),
    finding("database", async () => {
      await sql`select 1`.execute(db);
      return { ok: true, detail: "The database answers." };
    }),
    finding("queue", async () => checkQueue(app, await scope)),
    finding("parked", async () => judgeParked(await parkedWork(app, await scope))),
    finding("runners", async () => checkRunners(app, await scope)),
    configs && finding("config", async () => judgeConfigs(await configs)),
    configs && finding("dry_run", async () => judgeDryRuns(await configs)),
  ]);
  checks.push(...found.filter((check) => check !== undefined));
  return { ok: checks.every(({ ok }) => ok), checks };
}

async function finding(name: string, check: () => Promise<Verdict>): Promise<Finding> {
  try {
    return { name, ...(await inTime(check())) };
  } catch (error) {
    const remedy =
      statusOf(error) === 401
        ? "Check APP_ID, PRIVATE_KEY and this machine's clock."
        : "Check that GitHub, the database and the queue can be reached from the server.";
    return {
      name,
      ok: false,
      detail: `The check could not run: ${error instanceof Error ? error.message : error}\n${remedy}`,
    };
  }
}

function inTime<Result>(work: Promise<Result>): Promise<Result> {
  const late = setTimeout(PATIENCE, undefined, { ref: false }).then(() => {
    throw new Error(`No answer within ${PATIENCE / SECOND} seconds.`);
  });
  return Promise.race([work, late]);
}
