import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, readdir, rename, rm, symlink } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export interface DirectoryLock {
  /** Takes over a connection that has said something, which a rival claimant's never does. */
  onRequest(socket: Socket): void;
  unlock(): Promise<void>;
}

/** A socket's whole path may have 103 bytes on macOS. */
const MAX_FOLDER_BYTES = 80;
const ATTEMPTS = 10;

/**
 * Each claimant listens on a socket of its own in the directory, and holds the lock if no other socket there answers.
 * The kernel silences a socket when its process dies, which needs no pid and so works between containers too.
 */
export async function lockDirectory(directory: string): Promise<DirectoryLock> {
  const folder = resolve(directory, "lock");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Claimants that start together both step back, and a killed holder takes a moment to go.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const lock = await withShortPath(folder, (shortPath) => claim(folder, shortPath));
    if (lock) return lock;
    await sleep(randomInt(20, 150));
  }
  throw new Error(
    `Another Fixloop process is using the data in '${directory}'. Stop it, or set DATABASE_URL and REDIS_URL to run several.`,
  );
}

/** A connection to the process that holds the lock, if one does. */
export async function connectToHolder(directory: string): Promise<Socket | undefined> {
  const folder = resolve(directory, "lock");
  const names = await readdir(folder).catch(() => []);
  for (const name of names.filter((each) => each.endsWith(".sock"))) {
    const socket = await withShortPath(folder, (shortPath) => dial(join(shortPath, name))).catch(() => undefined);
    if (socket) return socket;
  }
  return undefined;
}

async function claim(folder: string, shortPath: string): Promise<DirectoryLock | undefined> {
  const id = randomBytes(6).toString("hex");
  const own = `${id}.sock`;
  const server = createServer((socket) => {
    socket.on("error", () => socket.destroy()).once("data", () => lock.onRequest(socket));
  }).unref();
  const lock: DirectoryLock = {
    onRequest: (socket): void => void socket.destroy(),
    async unlock(): Promise<void> {
      server.close();
      await rm(join(folder, own), { force: true });
    },
  };
  let held = false;
  try {
    // Named only once it listens, so that a silent socket is surely a dead one.
    await once(server.listen(join(shortPath, id)), "listening");
    await rename(join(folder, id), join(folder, own));
    for (const rival of await readdir(folder)) {
      if (rival === own || !rival.endsWith(".sock")) continue;
      if (await answers(join(shortPath, rival))) return undefined;
      await rm(join(folder, rival), { force: true });
    }
    held = true;
    return lock;
  } finally {
    if (!held) await lock.unlock();
  }
}

async function answers(path: string): Promise<boolean> {
  try {
    (await dial(path)).destroy();
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code !== "ECONNREFUSED" && code !== "ENOENT";
  }
}

async function dial(path: string): Promise<Socket> {
  // An error that comes before the reader does is kept on the socket, and thrown when it reads.
  const socket = connect(path).on("error", () => {});
  await once(socket, "connect");
  return socket;
}

async function withShortPath<Result>(folder: string, use: (path: string) => Promise<Result>): Promise<Result> {
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return use(folder);
  // Not TMPDIR, which may itself be long.
  const scratch = await mkdtemp("/tmp/fixloop-");
  try {
    await symlink(folder, join(scratch, "lock"));
    return await use(join(scratch, "lock"));
  } finally {
    await rm(scratch, { recursive: true });
  }
}
