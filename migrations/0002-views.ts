import { statements } from "./statements.ts";

export const views = statements([]);
