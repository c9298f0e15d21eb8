import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { SECOND } from "../src/platform/clock.ts";
import { MAX_GUIDANCE } from "../src/policy/commands/table.ts";
import { MAX_PATCH_BYTES } from "../src/protocol/result.ts";

const UNITS = { "": 1, s: SECOND, KiB: 2 ** 10, MiB: 2 ** 20 };

/** Each row of the table, and the constant that it states. */
const CONSTANTS = {
  "Open connections": "platform/connections MAX_CONNECTIONS",
  "Bodies that are still arriving, together": "platform/request-body MAX_ARRIVING_BYTES",
  "Pipelined requests on one": "platform/connections MAX_PIPELINED",
  "A request's headers": "platform/connections MAX_HEADER_BYTES",
  "Time to send the headers": "platform/connections HEADERS_TIMEOUT",
  "Time to send a request": "platform/connections REQUEST_TIMEOUT",
  "Time between requests": "platform/connections KEEP_ALIVE",
  "A webhook": "webhooks/receiver MAX_WEBHOOK_BYTES",
  "An API or MCP call": "api/http MAX_BODY_BYTES",
  "JSON values in a call": "api/http MAX_BODY_VALUES",
  "A chat event": "api/chat MAX_EVENT_BYTES",
  "A dashboard form": "web/dashboard/visit LARGEST_FORM_BYTES",
  "An agent token's calls a second": "api/quotas CALLS_PER_SECOND",
  "Its burst of calls": "api/quotas CALLS_IN_A_BURST",
  "Its open calls to one route": "api/quotas MAX_OPEN_CALLS",
  "The bodies of its open calls": "api/quotas MAX_HELD_BYTES",
  "A long poll": "protocol/turn LONGEST_WAIT_SECONDS",
  "Fixes that it has started, with no pull request yet": "workflows/start-fix MOST_UNPUBLISHED_GOALS",
  "Unknown tokens being checked": "api/quotas MAX_FIRST_LOOKUPS",
  "Sign-ins being checked with GitHub": "web/dashboard/sign-in MAX_OPEN_SIGN_INS",
  "A reader's live pages": "web/dashboard/change-stream MOST_STREAMS_PER_READER",
  "A patch": "protocol/result MAX_PATCH_BYTES",
  "Its files": "git/screen-patch MAX_SECTIONS",
  "Its binary content, unpacked": "git/screen-patch MAX_UNPACKED_BYTES",
  "The files that it changes or copies": "git/screen-patch MAX_SOURCE_BYTES",
  "An agent's result file": "runner/hosts/result-file MAX_RESULT_BYTES",
  "Commands in a comment": "policy/commands/table MAX_COMMANDS",
  "Lines in it that address Fixloop": "policy/commands/parse MAX_CANDIDATES",
  "Blocks, brackets, tags and backticks in it": "policy/commands/ordinary-text MAX_MARKUP",
  "Dependencies of a `fix`": "policy/commands/table MAX_DEPENDENCIES",
  "Characters of guidance": "policy/commands/table MAX_GUIDANCE",
  "Characters of a preference": "policy/commands/table MAX_PREFERENCE",
  "A repository's preferences": "policy/memory/preferences MAX_PREFERENCES",
  "Characters of a chat message": "policy/chat/request MAX_MESSAGE",
  "`.github/fixloop.yml`": "policy/config-file MAX_CONFIG_BYTES",
  "Characters of a glob in it": "protocol/config MAX_GLOB_LENGTH",
  "Levels of YAML": "policy/text/yaml MAX_NESTING",
  "YAML aliases, with those that each brings": "policy/text/yaml MAX_ALIASES",
  "A workflow": "policy/patch/workflow MAX_WORKFLOW_BYTES",
  "Its YAML tokens": "policy/patch/workflow MAX_WORKFLOW_TOKENS",
  "Characters of a branch filter in it": "policy/patch/workflow-filters MAX_FILTER_LENGTH",
  CODEOWNERS: "policy/reviewers/codeowners CODEOWNERS_SIZE_LIMIT",
  "Its rules": "policy/reviewers/codeowners MAX_OWNER_RULES",
  "Steps to match owners to a change": "policy/reviewers/budget MAX_STEPS",
  "`.mailmap`": "history/base MAILMAP_SIZE_LIMIT",
  "A CI log": "github/actions LOG_TAIL_BYTES",
  "Its lines": "policy/ci/log-lines MAX_LOG_LINES",
};

/** From the source, so that no module has to export a constant for this test alone. */
function inCode(place: string): number {
  const [file, name = ""] = place.split(" ");
  const [, formula = "NaN"] = new RegExp(`const ${name} = (.*);`).exec(readFileSync(`src/${file}.ts`, "utf8")) ?? [];
  const value = runInNewContext(formula, { SECOND, MEBIBYTE: UNITS.MiB, MAX_GUIDANCE, MAX_PATCH_BYTES });
  return name.endsWith("_SECONDS") ? value * SECOND : value;
}

test("the table of limits has the code's numbers, and no others", () => {
  const rows = readFileSync("docs/limits.md", "utf8").matchAll(/^\| (.+?) +\| (\d[\d,]*) ?(\w*) +\|/gm);
  const stated = Array.from(rows, ([, what, number = "", unit]) => [
    what,
    Number(number.replaceAll(",", "")) * UNITS[unit as keyof typeof UNITS],
  ]);
  expect(stated).toEqual(Object.entries(CONSTANTS).map(([what, place]) => [what, inCode(place)]));
});
