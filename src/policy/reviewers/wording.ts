import type { MaintainerRoute } from "../../protocol/config.ts";
import { counted } from "../wording/amounts.ts";
import type { Claim, Ownership } from "./claims.ts";
import { DAY, type RankingFacts } from "./facts.ts";
import type { Evidence, Familiarity } from "./familiarity.ts";
import type { Overlap } from "./overlap.ts";
import type { Person } from "./people.ts";
import { remember } from "./remember.ts";
import type { Scope } from "./weights.ts";

const MOST_NAMED = 3;

const folderName = (folder: string): string => folder || "the top folder";

function few(items: Iterable<string | number>): string {
  const all = [...new Set(items)];
  const more = all.length > MOST_NAMED ? ` and ${all.length - MOST_NAMED} more` : "";
  return all.slice(0, MOST_NAMED).join(", ") + more;
}

export function claimReasons(claims: Claim[], { codeowners }: RankingFacts): string[] {
  const filesOf = (some: Claim[]): string => few(some.map(({ file }) => file));
  const owned = claims.filter(({ tier }) => tier === "owner");
  const contacts = (["primary", "fallback"] as const).flatMap((tier) => {
    const routed = claims.flatMap((claim) => (claim.tier === tier ? [claim] : []));
    if (!routed[0]) return [];
    const { route } = routed[0];
    const role = tier === "primary" ? "Primary" : "Fallback";
    return `${role} contact for ${filesOf(routed.filter((claim) => claim.route === route))} in the maintainer map (${provenance(route)})`;
  });
  return owned.length > 0 ? [`Owns ${filesOf(owned)} in ${codeowners?.path}`, ...contacts] : contacts;
}

function provenance({ trust, date, source }: MaintainerRoute): string {
  return [trust, date && `as of ${date}`, source].filter(Boolean).join(", ");
}

/** Leaves out a wider scope that adds nothing to a narrower one. */
export function familiarityReasons({ evidence, files, modules }: Familiarity, baseTime: number): string[] {
  const places: Record<Scope, string> = {
    files: `to ${few(files)}`,
    folder: `in ${few([...modules].map(({ folder }) => folderName(folder)))}`,
    authorInFiles: "by this author to these files",
    authorInFolder: "by this author near these files",
    author: "by this author",
    repository: "in the repository",
  };
  const verbs = { review: "Reviewed", commit: "Wrote", merge: "Merged" };
  const all = [...evidence.values()];
  const summary = ({ kind, scope, count }: Evidence): string => `${kind} ${scope.startsWith("author")} ${count}`;
  const addsSomething = (entry: Evidence): boolean => entry === all.find((other) => summary(other) === summary(entry));
  return all.filter(addsSomething).map(({ kind, scope, count, latest }) => {
    const days = Math.floor((baseTime - latest) / DAY);
    const when = days > 0 ? `${counted(days, "day")} before the base` : "as recently as the base";
    return `${verbs[kind]} ${counted(count, "change")} ${places[scope]}, ${count > 1 ? "the latest " : ""}${when}`;
  });
}

export function loadReason(openRequests: number): string[] {
  return openRequests > 0 ? [`Has ${counted(openRequests, "open review request")}`] : [];
}

/** The author and people who cannot be asked count too: they know the module all the same. */
export function soleExpertHints(past: Overlap[]): string[] {
  const knowers = new Map<string, Set<Person>>();
  for (const { work, modules } of past) {
    for (const { folder } of modules) {
      for (const person of work.by) remember(knowers, folder, () => new Set()).add(person);
    }
  }
  const foldersByLogin = new Map<string, string[]>();
  for (const [folder, people] of knowers) {
    const login = people.size === 1 && [...people][0]?.login;
    if (login) remember(foldersByLogin, login, () => []).push(folderName(folder));
  }
  return [...foldersByLogin].map(
    ([login, folders]) => `In the history that was read, only ${login} has written or reviewed in ${few(folders)}.`,
  );
}

/** What the ranking could not take into account. */
export function gapHints(facts: RankingFacts, { invalidLines }: Ownership, unresolved: number): string[] {
  const { codeowners, history, files } = facts;
  return [
    files.length === 0 && "No file is changed, so only work across the repository counts.",
    codeowners?.text === null && `${codeowners.path} is not under 3 MiB, so it is ignored, as it is on GitHub.`,
    invalidLines.length > 0 && `Invalid lines of ${codeowners?.path} are skipped: ${few(invalidLines)}.`,
    history.shallow && "The clone is shallow, so older work is not counted.",
    unresolved > 0 &&
      `No login is known for ${counted(unresolved, "name")} in the history of these files; see reviewers.identities in the config.`,
  ].filter((hint) => hint !== false);
}
