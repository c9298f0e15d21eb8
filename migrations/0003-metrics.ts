import { statements } from "./statements.ts";

export const metrics = statements([]);
