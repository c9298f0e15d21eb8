import type { App } from "../src/workflows/app.ts";

export async function workMemory(_app: App): Promise<void> {}
