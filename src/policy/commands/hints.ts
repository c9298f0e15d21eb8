import { GATE_KINDS, type GateKind } from "../../protocol/gate.ts";
import { type CommandName, MAX_COMMANDS, MAX_DEPENDENCIES, MAX_GUIDANCE, MAX_PREFERENCE, quoted } from "./table.ts";

/** Why something that looks like a command was not taken as one. It holds none of the writer's text. */
export type Hint =
  | { kind: "spelling"; suggestion?: CommandName }
  | { kind: "gate"; command: "approve" | "reject"; suggestion?: GateKind }
  | {
      kind:
        | "no_answer"
        | "no_preference"
        | "long_preference"
        | "memory_id"
        | "rating"
        | "dependency"
        | "too_many_dependencies"
        | "long_guidance"
        | "too_many_commands"
        | "too_much_markup";
    };

export type NearMiss = { name: "near_miss"; hint: Hint };

export function nearMiss(hint: Hint): NearMiss {
  return { name: "near_miss", hint };
}

/** The reply to a near miss, as one line of Markdown. */
export function hintText(hint: Hint): string {
  switch (hint.kind) {
    case "spelling":
      return hint.suggestion
        ? `That is not a command. Did you mean ${quoted(hint.suggestion)}?`
        : `That is not a command. ${quoted("help")} lists them.`;
    case "gate":
      return hint.suggestion
        ? `It is not clear which gate that means. Did you mean ${quoted(`${hint.command} ${hint.suggestion}`)}?`
        : `It is not clear which gate that means. Write ${quoted(hint.command)} alone, or followed by one of ` +
            `${GATE_KINDS.map((kind) => `\`${kind}\``).join(", ")}.`;
    case "dependency":
      return (
        "It is not clear what to wait for, so nothing was started. List every dependency on one line, and put any " +
        `guidance behind a colon: ${quoted("fix after #12, owner/repo#7: guidance")}. ` +
        "If you meant only guidance, begin it with another word."
      );
    case "no_answer":
      return `Put the answer on the same line: ${quoted("answer keep the old default")}.`;
    case "no_preference":
      return `Put the preference on the same line: ${quoted("remember add no new dependencies")}.`;
    case "long_preference":
      return `A preference can be at most ${MAX_PREFERENCE} characters long, so nothing was remembered.`;
    case "memory_id":
      return `That is not one id of a preference or a card, so nothing was forgotten. ${quoted("preferences")} lists the preferences.`;
    case "rating":
      return `Write ${quoted("rate good")} or ${quoted("rate bad")}, and then why, if you like.`;
    case "too_many_dependencies":
      return `Work can wait for at most ${MAX_DEPENDENCIES} pull requests or issues, so nothing was started.`;
    case "long_guidance":
      return `Guidance can be at most ${MAX_GUIDANCE} characters long, so nothing was started. Put the rest in the issue.`;
    case "too_many_commands":
      return `A comment can carry at most ${MAX_COMMANDS} commands, so none of these was run.`;
    case "too_much_markup":
      return "That comment has too much markup to be searched for commands. Put the command in a comment of its own.";
  }
}
