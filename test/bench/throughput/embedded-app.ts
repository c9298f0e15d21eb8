import { getEachMessage, sendMessage } from "execa";
import { sql } from "kysely";
import { startService } from "../../../src/cli/service.ts";
import { waitForCredentials } from "../../../src/platform/credentials.ts";
import { createLog } from "../../../src/platform/log.ts";
import { readSettings } from "../../../src/platform/settings.ts";

// `fixloop serve`, but it also answers the benchmark's queries, since no other process can open its database.
const settings = readSettings(process.env);
const credentials = await waitForCredentials(settings, AbortSignal.abort());
const { app } = await startService(settings, credentials, createLog("warn"), { server: true, workers: true });
console.log("Serving.");
for await (const statement of getEachMessage()) {
  await sendMessage((await sql.raw<object>(statement as string).execute(app.db)).rows);
}
