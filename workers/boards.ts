import type { App } from "../src/workflows/app.ts";

export async function workBoards(_app: App): Promise<void> {}
