import { LruMap } from "toad-cache";
import { locateRepository } from "../github/access.ts";
import type { RepositoryRef } from "../github/client.ts";
import { Unreachable } from "../github/errors.ts";
import type { ConfigFile, RepositorySnapshot } from "../github/snapshot.ts";
import { readGlances } from "../github/snapshot.ts";
import { findRepository, saveRepository, setAccess } from "../kernel/repositories.ts";
import { digest } from "../platform/digest.ts";
import { parseConfigFile } from "../policy/config-file.ts";
import type { Repository } from "../policy/goal/state.ts";
import { firstFew } from "../policy/wording/list.ts";
import type { App } from "./app.ts";
import { serves } from "./app.ts";

/** Every read brings the config with it, nearly always unchanged. */
const recentConfigs = new LruMap<ReturnType<typeof parseConfigFile>>(200);

/** Runs a read that includes the repository, and stores what it shows of it: its name, config and whether we may work. */
export async function observeRepository<Snapshot extends RepositorySnapshot>(
  app: App,
  ref: RepositoryRef,
  read: (ref: RepositoryRef) => Promise<Snapshot>,
): Promise<{ repository: Repository; snapshot: Snapshot }> {
  const observedAt = app.clock();
  const { installation_id, snapshot, known } = await readWherever(app, ref, read).catch(async (error: unknown) => {
    if (error instanceof Unreachable) await setAccess(app, ref.id, "unreachable");
    throw error;
  });
  const facts = {
    id: ref.id,
    node_id: ref.node_id,
    installation_id,
    full_name: snapshot.fullName,
    private: snapshot.private,
    access: accessTo(app, snapshot),
    default_branch: snapshot.defaultBranch,
    ...readConfig(snapshot.configFile),
  } as const;
  return { repository: await saveRepository(app, facts, known, observedAt), snapshot };
}

/** Reads the repository alone. */
export async function refreshRepository(app: App, ref: RepositoryRef): Promise<Repository> {
  return (await observeRepository(app, ref, (current) => readGlances(app.github, current, []))).repository;
}

function accessTo(app: App, { fullName, archived }: RepositorySnapshot): Repository["access"] {
  if (!serves(app, fullName)) return "unreachable";
  return archived ? "archived" : "ok";
}

/** After a transfer or a new installation, the repository is another installation's. */
async function readWherever<Snapshot extends RepositorySnapshot>(
  app: App,
  ref: RepositoryRef,
  read: (ref: RepositoryRef) => Promise<Snapshot>,
): Promise<{ installation_id: number; snapshot: Snapshot; known: Repository | undefined }> {
  const installedAs = async (name: string): Promise<number | undefined> => {
    const found = await locateRepository(app.github, name).catch((error: unknown) => {
      if (!(error instanceof Unreachable)) throw error;
    });
    return found?.id === ref.id ? found.installation_id : undefined;
  };
  // Stored state is looked up afterwards, since it may be replaced during the read.
  const readAs = async (installation_id: number): ReturnType<typeof readWherever<Snapshot>> => ({
    installation_id,
    snapshot: await read({ ...ref, installation_id }),
    known: await findRepository(app.db, ref.id),
  });
  try {
    const { snapshot, known } = await readAs(ref.installation_id);
    // Any installation can read a public repository, so the read's success does not show that it is still ours.
    const doubtful =
      known &&
      serves(app, snapshot.fullName) &&
      (known.access !== "ok" || known.installation_id !== ref.installation_id || known.full_name !== snapshot.fullName);
    const installation_id = doubtful ? await installedAs(snapshot.fullName) : ref.installation_id;
    if (installation_id) return { installation_id, snapshot, known };
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    const installation_id = await installedAs(ref.full_name);
    if (!installation_id || installation_id === ref.installation_id) throw error;
    return readAs(installation_id);
  }
  throw new Unreachable("Fixloop is not installed on the repository.");
}

function readConfig(
  file: ConfigFile | undefined,
): Pick<Repository, "config_problems"> & Partial<Pick<Repository, "config">> {
  const key = digest(file ?? null);
  const parsed = recentConfigs.get(key) ?? parseConfigFile(file);
  recentConfigs.set(key, parsed);
  return "config" in parsed ? { ...parsed, config_problems: [] } : { config_problems: firstFew(parsed.problems) };
}
