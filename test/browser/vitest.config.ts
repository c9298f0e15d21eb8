import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

// These need Chromium, so they are not part of `npm test`.
export default defineConfig({
  test: { ...base.test, include: ["test/browser/*.test.ts"], exclude: [], testTimeout: 180_000, hookTimeout: 300_000 },
});
