import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentResult } from "../../protocol/result.ts";
import { shellWords } from "../../runner/hosts/program.ts";

export interface ScriptedFix {
  /** Whole files, by path. */
  files: Record<string, string>;
  result: AgentResult;
}

const PROGRAM = `
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const { issue } = JSON.parse(readFileSync(process.env.FIXLOOP_TURN, "utf8"));
const { files, result } = fixes[issue.title];
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
writeFileSync(process.env.FIXLOOP_RESULT, JSON.stringify(result));
`;

/** Writes an agent that plays back one fix per issue title, and returns the shell command that runs it. */
export async function writeScriptedAgent(directory: string, fixes: Record<string, ScriptedFix>): Promise<string> {
  const path = join(directory, "agent.mjs");
  await writeFile(path, `const fixes = ${JSON.stringify(fixes)};\n${PROGRAM}`);
  return `node ${shellWords(path)}`;
}
