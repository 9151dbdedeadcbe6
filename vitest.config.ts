import { defineConfig } from "vitest/config";

/** Every test in these takes several seconds by its nature. */
const LONG_FILES = ["test/docker.test.ts", "test/gateway/crashes.test.ts", "test/properties/listed-schemas.test.ts"];

/** `npm test` is the quick run. Its files share workers, and a third worker fills the time that the others wait. */
const QUICK_RUN = { exclude: LONG_FILES, isolate: false, maxWorkers: 3 };

export default defineConfig(({ mode }) => ({
  // Most tests start the built command, some several times, on machines that may be busy.
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 2,
    ...(mode === "quick" && QUICK_RUN),
  },
}));
