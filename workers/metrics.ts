import type { App } from "../src/workflows/app.ts";

export async function workMetrics(_app: App): Promise<void> {}
