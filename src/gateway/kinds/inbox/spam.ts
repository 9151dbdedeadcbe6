import { HONEYPOT_FIELD } from "../../../core/fields/form.ts";
import { childOf, type JsonObject, withoutKeys } from "../../../core/json.ts";
import { ApiError } from "../../base/errors.ts";
import { sha256 } from "../../base/ids.ts";
import type { Settings } from "../../base/settings.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import type { Queries } from "../../store/database.ts";
import { fromJson } from "../../store/rows.ts";
import { takeFromDailyQuota } from "./daily-quota.ts";

export const CLIENT_DAILY_LIMIT = 50;

/**
 * Takes the honeypot out of the input, and refuses if it was filled in. The refusal is no pretended success, since a
 * person's browser can fill it in too: they get the form back without it, and can send that.
 */
export function withoutHoneypot(action: ActionRow, input: JsonObject): JsonObject {
  const value = childOf(input, HONEYPOT_FIELD);
  if (value === undefined) return input;
  const isDeclared = childOf(fromJson<JsonObject>(action.input_schema)?.properties, HONEYPOT_FIELD) !== undefined;
  if (isDeclared) return input;
  if (value === "" || value === null) return withoutKeys(input, [HONEYPOT_FIELD]);
  throw new ApiError(422, "spam_suspected", `${HONEYPOT_FIELD} must be left empty. Nothing was stored.`);
}

/** Counts a new request against its client's day in this organization, or returns false if that is used up. */
export async function takeFromClientQuota(
  transaction: Queries,
  { publicRateLimit }: Settings,
  action: ActionRow,
  client: string,
): Promise<boolean> {
  if (publicRateLimit === 0) return true;
  return takeFromDailyQuota(transaction, `client ${sha256(`${action.org_id} ${client}`)}`, CLIENT_DAILY_LIMIT);
}
