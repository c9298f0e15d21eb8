import { statements } from "./statements.ts";

export const upkeep = statements([]);
