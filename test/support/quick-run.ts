import { inject, test } from "vitest";

// How `npm test` differs from `npm run test:all`, besides having no PostgreSQL and no browser.

export const IS_QUICK_RUN = inject("isQuickRun");

/** A test that takes several seconds by its nature. */
export const longTest = test.skipIf(IS_QUICK_RUN);

/** A test's processes end too soon to earn back the work of optimizing their code. */
export const NODE_FLAGS = IS_QUICK_RUN ? ["--no-opt", "--liftoff-only"] : [];

/** Whether a `WarmCommand` can run these arguments. Node reads its own variables only when it starts. */
export function canShareProcess([name, task], env = {}) {
  if (!IS_QUICK_RUN || Object.keys(env).some((variable) => variable.startsWith("NODE_"))) return false;
  // The others read their input, or keep a file open.
  return name === "gateway" ? !["admin", "bridge"].includes(task) : ["build", "index", "check", "serve"].includes(name);
}
