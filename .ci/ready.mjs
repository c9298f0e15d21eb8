// Installs and builds whatever is missing or stale, so that the npm scripts work on a fresh clone.
// It runs before any dependency exists, and leaves stdout to the command that follows it.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const STAMP = "node_modules/.cache/fixloop-build";
const EMITTED_FILE = /^TSFILE: +(.+)\r?\n/gm;

process.chdir(join(import.meta.dirname, ".."));

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const { include: sourceFolders, compilerOptions } = readJson("tsconfig.json");

function filesUnder(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => resolve(entry.parentPath, entry.name));
}

function digest(files) {
  const hash = createHash("sha256");
  for (const file of files.toSorted()) {
    const stats = statSync(file, { throwIfNoEntry: false });
    hash.update(`${file}\0${stats?.size}\0${stats?.mtimeMs}\0`);
  }
  return hash.digest("hex");
}

function run(command, args, stdout) {
  const result = spawnSync(command, args, { stdio: ["ignore", stdout, "inherit"], encoding: "utf8" });
  if (result.status === 0) return result.stdout;
  const diagnostics = result.stdout?.replace(EMITTED_FILE, "") ?? "";
  console.error(`${diagnostics}${result.error?.message ?? `Failed: ${command} ${args.join(" ")}`}`);
  process.exit(1);
}

// npm writes its record of node_modules last, so an interrupted install does not count.
function isInstalled() {
  const record = "node_modules/.package-lock.json";
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  const { "": _project, ...locked } = readJson("package-lock.json").packages;
  return (
    Object.entries(installed).every(([path, { version }]) => locked[path]?.version === version && existsSync(path)) &&
    Object.entries(locked).every(([path, { optional }]) => optional || path in installed)
  );
}

function install() {
  console.error("Installing dependencies…");
  run(
    "npm",
    ["ci", "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
    2,
  );
}

// In place, so that a process running from the output keeps finding its files. Types are `npm run typecheck`'s job.
function build() {
  console.error("Building…");
  const flags = ["--noCheck", "--listEmittedFiles"];
  const report = run(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], "pipe");
  const emitted = new Set([...report.matchAll(EMITTED_FILE)].map(([, file]) => resolve(file)));
  for (const file of filesUnder(compilerOptions.outDir)) if (!emitted.has(file)) rmSync(file);
}

if (!isInstalled()) install();

// Taken before the build, so that a file edited meanwhile is built next time.
const sources = digest(["package.json", "tsconfig.json", ...sourceFolders.flatMap(filesUnder)]);
const stamp = () => `${sources} ${digest(filesUnder(compilerOptions.outDir))}\n`;
if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== stamp()) {
  build();
  mkdirSync(dirname(STAMP), { recursive: true });
  writeFileSync(STAMP, stamp());
}
