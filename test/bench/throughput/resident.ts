import { execa } from "execa";
import type { Started } from "../processes.ts";

/** The process's resident memory. */
export async function megabytes({ child }: Started) {
  const { stdout } = await execa("ps", ["-o", "rss=", "-p", String(child.pid)]);
  return (Number(stdout) * 1024) / 1e6;
}
