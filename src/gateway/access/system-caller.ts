import { relatedId } from "../base/ids.ts";
import type { Caller } from "./callers.ts";
import { executePermission, Rights } from "./rights.ts";

/** Stored as the key id of a job that no key made. No real key can have this id. */
export const NO_KEY = "none";

/**
 * The gateway itself, when it takes a visitor's request or emails about one. It may run that one action, and read
 * nothing.
 */
export function systemCaller(orgId: string, actionName: string): Caller {
  return {
    orgId,
    id: relatedId("inbox", orgId),
    kind: "system",
    ownerId: null,
    keyId: NO_KEY,
    forTeam: true,
    rights: new Rights([]),
    executeRights: new Rights([executePermission(actionName)]),
  };
}
