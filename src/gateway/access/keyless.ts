import { relatedId } from "../ids.ts";
import type { Caller } from "./callers.ts";
import { executePermission, Rights } from "./rights.ts";

/** Stands where a key's id would. No key can have it. */
export const KEYLESS = "none";

/** The gateway itself, when it takes a visitor's request or emails about one. It may run that one action, and read nothing. */
export function keylessCaller(orgId: string, actionName: string): Caller {
  return {
    orgId,
    id: relatedId("inbox", orgId),
    kind: "system",
    ownerId: null,
    keyId: KEYLESS,
    forTeam: true,
    rights: new Rights([]),
    executable: new Rights([executePermission(actionName)]),
  };
}
