import { execa } from "execa";
import { type Figure, milliseconds } from "../figures.ts";
import { MAIN } from "../processes.ts";
import { interleave } from "./rounds.ts";

const ROUNDS = 15;

export async function startUp(): Promise<Figure[]> {
  const time = (args: string[]) => () => milliseconds(() => execa(process.execPath, args));
  const { figure, ratio } = await interleave(ROUNDS, { cli: time([MAIN, "--help"]), node: time(["-e", "0"]) });
  return [figure("cli_start_time", "cli", "ms"), ratio("cli_start_time_vs_node", "cli", "node")];
}
