import { relatedId } from "../base/ids.ts";
import type { Caller } from "./callers.ts";
import { executePermission, Rights } from "./rights.ts";

/** Stands where a key's id would. No key can have it. */
export const NO_KEY = "none";

/** The gateway itself, when it takes a visitor's request or emails about one. It may run that one action, and read nothing. */
export function systemCaller(orgId: string, actionName: string): Caller {
  return {
    orgId,
    id: relatedId("inbox", orgId),
    kind: "system",
    ownerId: null,
    keyId: NO_KEY,
    forTeam: true,
    rights: new Rights([]),
    executable: new Rights([executePermission(actionName)]),
  };
}
