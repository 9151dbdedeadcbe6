import type { Json, JsonObject } from "../../core/json.ts";
import { shorten } from "../../core/text.ts";
import { hasLeftEvent, recordAuditEvent } from "../access/audit-events.ts";
import type { Caller } from "../access/callers.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import type { Queries } from "../store/database.ts";
import { atomically } from "./atomically.ts";
import { withSecretsHidden } from "./hidden-secrets.ts";

const MAX_VALUE_LENGTH = 4000;

export interface Write {
  readonly type: string;
  readonly subjectId: string;
  /** The fields that were set. */
  readonly fields: JsonObject;
}

function shortened(value: Json | undefined): Json | undefined {
  const text = JSON.stringify(value) ?? "";
  return text.length > MAX_VALUE_LENGTH ? shorten(text, MAX_VALUE_LENGTH) : value;
}

/** Audits an administrative write, unless the write has left a fuller event of its own. */
export async function auditWrite(
  transaction: Queries,
  caller: Caller,
  { type, subjectId, fields }: Write,
): Promise<void> {
  if (hasLeftEvent(caller)) return;
  const details = Object.entries(withSecretsHidden(fields)).map(([name, value]) => [name, shortened(value)]);
  await recordAuditEvent(transaction, caller, type, subjectId, Object.fromEntries(details));
}

/** Stores a write and its audit event together, or neither. `work` returns its result, and what to record. */
export function withAuditEvent<Given extends JobServices, T>(
  services: Given,
  caller: Caller,
  work: (scoped: Given) => Promise<readonly [T, Write]>,
): Promise<T> {
  return atomically(services, async (scoped) => {
    const [result, write] = await work(scoped);
    await auditWrite(scoped.database, caller, write);
    return result;
  });
}
