import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, beforeAll, beforeEach } from "vitest";
import type { Base } from "../../src/chat/base.ts";
import { syncBase } from "../../src/workflows/base/sync.ts";
import { APP_TOKEN, type BaseStandIn } from "../chat/stand-ins/lark-base.ts";
import { type ChatStandIns, startChatStandIns } from "../support/chat.ts";
import { World } from "../support/world.ts";

/** A server with a Base and no chat. It has no workers, so that nothing syncs unless a test does. */
export function useBase() {
  const world = new World();
  let standIns: ChatStandIns;
  let folder: string;
  const stage = {
    world,
    lark: undefined as unknown as BaseStandIn,
    /** As the worker does, to the end. */
    async sync() {
      const { app } = world.service;
      for (let written = 0; ; ) {
        const result = await syncBase(app, app.chat.base as Base, { requested: false });
        written += result.written;
        if (result.againInSeconds !== 0) return { ...result, written };
      }
    },
    async change(id: string, title: string | null) {
      await sql`
        with goal as (update goals set title = ${title}, outcome_digest = ${title} where id = ${id} returning *)
        update subjects set facts = facts || jsonb_build_object('title', goal.title)
        from goal where (goal.repository_id, goal.number) = (subjects.repository_id, subjects.number)`.execute(
        world.db,
      );
    },
    names: (table: string) =>
      stage.lark
        .rows(table)
        .map(({ Name }) => Name)
        .sort(),
  };

  beforeAll(async () => {
    standIns = await startChatStandIns();
    stage.lark = standIns.services.lark.base;
    folder = await mkdtemp(join(tmpdir(), "fixloop-base-"));
    const file = join(folder, "chat.yml");
    const base = `{ app_token: ${APP_TOKEN}, private: [Named, acme/named] }`;
    await writeFile(file, `lark: { api_url: "${standIns.origin}", base: ${base} }`);
    const { LARK_APP_ID, LARK_APP_SECRET } = standIns.env;
    await world.start({ FIXLOOP_CHAT_FILE: file, LARK_APP_ID, LARK_APP_SECRET });
    await world.service.close();
    await world.startApp({ server: true, workers: false });
  });
  beforeEach(async () => {
    stage.lark.reset();
    await sql`truncate repositories, base_tables, base_leases, marks cascade`.execute(world.db);
  });
  afterAll(async () => {
    await world.stop();
    await standIns.close();
    await rm(folder, { recursive: true });
  });
  return stage;
}
