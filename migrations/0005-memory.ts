import { statements } from "./statements.ts";

export const memory = statements([]);
