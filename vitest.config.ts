import { defineConfig } from "vitest/config";

export default defineConfig({
  // Most tests start the built command, some several times, on machines that may be busy.
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 2,
  },
});
