import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { repositoryById } from "../../src/kernel/repositories.ts";
import { parseCommands } from "../../src/policy/commands/parse.ts";
import { handleOrder } from "../../src/workflows/commands/handle.ts";
import { fixloop } from "../support/cli.ts";
import { adding } from "../support/lifecycle.ts";
import { BOTH, claimed, eventsOf, listed, merged, mergeIn, proposed, states } from "../support/memory.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ FIXLOOP_RECALL_SECONDS: "20" });

describe("a rating", () => {
  test("names the turn, and `bad` quarantines the card", async () => {
    const repo = await world.repo(BOTH);
    const { issue, pull, turn } = await merged(repo);
    await repo.say(issue, "/fixloop rate bad", "stranger");
    await repo.say(issue, "/fixloop rate Good");
    expect(await states(repo)).toEqual(["active"]);
    await repo.say(pull, "/fixloop rate bad: it hides the cause");
    expect(await eventsOf(repo, "rated")).toMatchObject([
      { turn: turn.id, by: "maintainer", rating: "good", why: "" },
      { turn: turn.id, by: "maintainer", rating: "bad", why: "it hides the cause" },
    ]);
    expect([await states(repo), (await claimed(repo)).memory.hits]).toEqual([["quarantined"], []]);
  });

  test("that is delivered late names the turn that its writer had seen", async () => {
    const repo = await world.repo();
    const { pull, turn } = await proposed(repo);
    const at = new Date().toISOString();
    await repo.say(pull, "/fixloop fix note it");
    await setTimeout(1000);
    await repo.fix(adding("notes.md"));
    const { app } = world.service;
    const repository = await repositoryById(app.db, (await repo.api("GET", "")).id);
    const commands = parseCommands("/fixloop rate good");
    await handleOrder(
      app,
      repository,
      pull,
      { id: "late", by: "maintainer", at, commands, hasGuidance: false },
      new Date(),
    );
    expect(await eventsOf(repo, "rated")).toMatchObject([{ turn: turn.id, at }]);
  });

  test("needs a turn, and counts against a card that comes later", async () => {
    const repo = await world.repo(BOTH);
    const idle = await repo.issue();
    await repo.say(idle, "/fixloop rate good");
    expect(await repo.lastReply(idle)).toContain("nothing to rate");
    const goal = await proposed(repo);
    await repo.say(goal.pull, "/fixloop rate bad");
    await mergeIn(repo, goal);
    const [card] = (await listed(repo)).cards;
    expect(card.state).toBe("quarantined");
    expect((await fixloop(["memory", "forget", repo.name, card.id], world.env)).stdout).toBe("Forgotten.");
    expect(await states(repo)).toEqual([]);
  });
});
