import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/contract/**", "test/hosts/**", "test/acceptance/**", "test/browser/**", "**/node_modules/**"],
    setupFiles: ["test/support/loopback-only.ts"],
    // Stories spend much of their time waiting for git and the database.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 25 } },
  },
});
