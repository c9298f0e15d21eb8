import { statements } from "./statements.ts";

export const boards = statements([]);
