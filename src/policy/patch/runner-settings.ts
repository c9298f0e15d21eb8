import { posix } from "node:path";
import { type ChangedFile, pathsOf } from "./changed-file.ts";
import { hunksOf } from "./hunks.ts";

/** Picks, from a stretch of a file, whatever bears on how tests are run. `words` are those of the commands. */
type Picker = (lines: string[], words: Set<string>) => string[];

/** Files that do nothing but set a test runner up. */
const RUNNER_FILE =
  /(^|\/)((jest|vitest|playwright|cypress|ava|karma|wdio|web-test-runner)\.([\w-]+\.)?(conf|config|workspace|setup)\.[\w.]+|\.(mocharc|taprc|nycrc|c8rc|rspec)(\.\w+)?|mocha\.opts|jasmine\.(json|mjs)|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|sitecustomize\.py|phpunit(\.dist)?\.xml(\.dist)?|nextest\.toml|testng\.xml|junit-platform\.properties|[^/]+\.runsettings)$/;

const RUNNER_SECTION = /^(jest|mocha|ava|tap|vitest|jasmine|c8|nyc)$/;
const RUNNER_KEY = /"(test(Match|Regex|PathIgnorePatterns|Runner)|modulePathIgnorePatterns|setupFiles\w*)"/;
const RUNNER_CALL = /^(\S+ )*?(jest|mocha|ava|tap|tape|vitest|jasmine|--test)( |$)/;
const TEST_SCRIPT = /^(pre|post)?(tests?([:_-].*)?|install|prepare)$/;
const VERSION = /^([~^<>=]*\d[\w.*+-]*|\*|latest|(workspace|npm|catalog):\S*)$/;
const TEST_TARGET = /^(check|.*tests?([:_-].*)?)$/;

const indentOf = (line: string): number => line.search(/\S|$/);

/** Each line with the name of the block that it opens or is indented under, if that is in sight. */
function inBlocks(lines: string[], opener: RegExp): { block: string | undefined; line: string }[] {
  let open: { name: string; indent: number } | undefined;
  return lines
    .filter((line) => line.trim() !== "")
    .map((line) => {
      if (!open || indentOf(line) <= open.indent) {
        const name = opener.exec(line)?.[1];
        open = name === undefined ? undefined : { name, indent: indentOf(line) };
      }
      return { block: open?.name, line };
    });
}

const member = (entry: [string, unknown]): string => entry.map((part) => JSON.stringify(part)).join(": ");

/** Spreads a manifest that was written on one line. Only two levels, since indenting all would square its size. */
function spread(line: string): string[] {
  if (!line.startsWith('{"')) return [line];
  try {
    return Object.entries(JSON.parse(line)).flatMap(([key, value]) =>
      typeof value === "object" && value !== null
        ? [`${JSON.stringify(key)}: {`, ...Object.entries(value).map((inner) => ` ${member(inner)}`)]
        : member([key, value]),
    );
  } catch {
    return [line];
  }
}

const packageJson: Picker = (lines, words) =>
  inBlocks(lines.flatMap(spread), /^\s*"([^"]+)"\s*:\s*[{[]/).flatMap(({ block = "", line }) => {
    if (RUNNER_SECTION.test(block) || RUNNER_KEY.test(line)) return [line];
    if (block !== "scripts" && block !== "") return [];
    return [...line.matchAll(/"([\w:.-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"/g)]
      .filter(([, name = "", script = ""]) => {
        // With no section in sight, `"test-exclude": "^7"` is still a dependency.
        if (VERSION.test(script)) return false;
        const isCalled = words.has(name) || words.has(name.replace(/^(pre|post)/, ""));
        return TEST_SCRIPT.test(name) || (block === "scripts" && (isCalled || RUNNER_CALL.test(script)));
      })
      .map(([, name, script]) => `${name} ${script}`);
  });

const makefile: Picker = (lines, words) => {
  const placed = inBlocks(lines, /^(\w[^:=]*):(?!=)/);
  const runsTests = (rule: string): boolean =>
    rule.split(/\s+/).some((target) => TEST_TARGET.test(target) || words.has(target));
  let inTestRule = false;
  return placed
    .filter(({ block, line }, index) => {
      if (block === undefined) return /^(export )?(?=\w*TEST)\w+\s*[:?+]?=/.test(line);
      if (block !== placed[index - 1]?.block) inTestRule = runsTests(block);
      return inTestRule;
    })
    .map(({ line }) => line);
};

/** The sections of a TOML or INI file that are about running tests, and Cargo's switches for them. */
const sections: Picker = (lines) => {
  let inside = false;
  return lines.filter((line) => {
    if (line.startsWith("[")) inside = /^\[(tool[.:])?(pytest|tox|test)\b/.test(line);
    return inside || /^(test|doctest|autotests|harness)\s*=\s*false|^runner\s*=/.test(line);
  });
};

/** The bodies of the blocks that `opener` names, and the lines that `setting` matches anywhere. */
const blocksAnd =
  (opener: RegExp, setting: RegExp): Picker =>
  (lines): string[] =>
    inBlocks(lines, opener)
      .filter(({ block, line }) => block !== undefined || setting.test(line))
      .map(({ line }) => line);

const linesLike =
  (setting: RegExp): Picker =>
  (lines): string[] =>
    lines.filter((line) => setting.test(line));

/** Files that set the runner up among other things. */
const PICKERS: [RegExp, Picker][] = [
  [/^package\.json$/, packageJson],
  [/^((GNU)?makefile|justfile|.*\.mk)$/i, makefile],
  [/^(pyproject|Cargo|bunfig|config)\.toml$|^setup\.cfg$/, sections],
  [/^conftest\.py$/, blocksAnd(/^(?:async )?def (pytest_\w+)/, /^(collect_ignore|pytest_plugins)/)],
  [/_test\.go$/, blocksAnd(/^func (TestMain)\(/, /^func TestMain\(/)],
  [/^vite\.config\./, blocksAnd(/^\s*(test):\s*\{/, /\b(passWithNoTests|setupFiles|testNamePattern)\b/)],
  [
    /\.gradle(\.kts)?$/,
    blocksAnd(/^\s*(test|tasks\.(?=[^{]*\b[Tt]est\b)[^{]*) ?\{/, /\b(ignoreFailures|test\.enabled)\b/),
  ],
  [
    /^pom\.xml$/,
    linesLike(/<(skipTests|skipITs|maven\.test\.[\w.]+|testFailureIgnore|excludedGroups)>|<exclude>[^<]*Test/),
  ],
  [/^\.npmrc$/, linesLike(/^\s*(script-shell|node-options|ignore-scripts)\b/)],
];

/** Whether the patch changes a test runner's settings in this file. */
export function changesRunnerSettings(file: ChangedFile, commands: string[]): boolean {
  if (pathsOf(file).some((path) => RUNNER_FILE.test(path))) return true;
  const pick = PICKERS.find(([name]) => name.test(posix.basename(file.path)))?.[1];
  if (!pick) return false;
  const words = new Set(commands.flatMap((command) => command.split(/[\s;&|()'"]+/)));
  const hunks = hunksOf(file.diff);
  const settings = (side: "before" | "after"): string =>
    hunks
      .flatMap((hunk) => pick(hunk[side], words))
      .map((line) => line.trim().replace(/,$/, ""))
      .filter((line) => line !== "" && !line.startsWith("#"))
      .sort()
      .join("\n");
  return settings("before") !== settings("after");
}
