import { repositoryById } from "../../kernel/repositories.ts";
import type { App } from "../app.ts";
import { dueEntries, handleEntries } from "../inbox.ts";
import { syncMemory } from "./sync.ts";
import { writeBack } from "./write-back.ts";

/** A note's subject is the id of a repository to sync, or of a goal that has ended. */
export async function followMemoryNotes(app: App, subject: string): Promise<void> {
  const notes = await dueEntries(app, "memory", subject);
  await handleEntries(app, notes, async () => {
    if (!/^\d+$/.test(subject)) return writeBack(app, subject);
    const byOperator = notes.some(({ facts }) => "byOperator" in facts);
    await syncMemory(app, await repositoryById(app.db, Number(subject)), { byOperator });
  });
}
