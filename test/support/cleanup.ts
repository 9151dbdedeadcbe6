import { beforeAll, onTestFinished } from "vitest";

let sharedCleanups: (() => unknown)[] | undefined;

/** Undoes something when its test ends or, if `setUpOnce` made it, after the last test that shares it. */
export function afterUse(cleanUp) {
  if (sharedCleanups) sharedCleanups.push(cleanUp);
  else onTestFinished(cleanUp);
}

/** Starts gateways, servers and folders that all the tests of a file share. */
export function setUpOnce(setUp) {
  beforeAll(async () => {
    const cleanups = [];
    sharedCleanups = cleanups;
    await setUp().finally(() => {
      sharedCleanups = undefined;
    });
    return async () => {
      for (const cleanUp of cleanups.reverse()) await cleanUp();
    };
  });
}
