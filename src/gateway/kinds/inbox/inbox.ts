import { readFields } from "../../../core/fields/declare.ts";
import { inputSchema } from "../../../core/fields/schema.ts";
import type { JsonObject } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { Notify, UpdateAction } from "../../../sdk/wire/actions.ts";
import type { Caller } from "../../access/callers.ts";
import { ADMIN } from "../../access/rights.ts";
import { badField } from "../../base/errors.ts";
import type { ActionRow } from "../../catalog/definition.ts";
import { one, type Queries } from "../../store/database.ts";
import { toJson } from "../../store/rows.ts";
import { type Columns, matching, sql } from "../../store/sql.ts";

const MAX_FIELDS = 100;

/** The schema that a request gives its action, directly or through fields. Null removes it, and undefined leaves it. */
export function schemaIn({
  input_fields: declared,
  input_schema: schema,
}: UpdateAction): JsonObject | null | undefined {
  if (declared === undefined) return schema;
  if (declared === null) return schema ?? null;
  const {
    fields,
    faults: [fault],
  } = readFields(declared);
  if (fault) throw badField(shorten(["input_fields", ...fault.path].join("."), 200), `${fault.message} ${fault.hint}`);
  if (fields.length > MAX_FIELDS) throw badField("input_fields", `has over ${MAX_FIELDS} fields.`);
  return inputSchema(fields);
}

async function checkCanEmail(queries: Queries, { orgId }: Caller, { account_id: id }: Notify): Promise<void> {
  const where = matching({ org_id: orgId, id, provider: "email", owner_kind: "organization" });
  if (await one(queries, sql`select 1 from accounts where ${where}`)) return;
  throw badField(
    id ? "notify.account_id" : "notify",
    "needs an email account of the organization. Connect one with `foyer gateway accounts create email`.",
  );
}

/** Checks the options that only an inbox action has, and gives the columns to store. */
export async function inboxColumns(
  queries: Queries,
  caller: Caller,
  action: Pick<ActionRow, "kind" | "input_fields">,
  input: UpdateAction,
): Promise<Columns> {
  const misplaced = (["public", "notify", "input_fields"] as const).find((option) => input[option]);
  if (action.kind !== "inbox" && misplaced)
    throw badField(misplaced, `is only for inbox actions, and this one is of kind ${action.kind}.`);
  if (input.public || input.notify) caller.rights.require(ADMIN);
  if (input.notify) await checkCanEmail(queries, caller, input.notify);
  const hasFields = input.input_fields === undefined ? action.input_fields !== null : input.input_fields !== null;
  if (hasFields && input.input_schema !== undefined)
    throw badField("input_schema", "is made from this action's input_fields. Change those, or set them to null.");
  return {
    input_fields: toJson(input.input_fields),
    input_schema: toJson(schemaIn(input)),
    notify: toJson(input.notify),
    is_public: input.public === undefined ? undefined : Number(input.public),
  };
}

/** A visitor is answered at once, and cannot see a private action. `field` is the one that the request changes. */
export function checkMayBePublic(
  field: string,
  { visibility, approval }: Pick<ActionRow, "visibility" | "approval">,
): void {
  if (visibility === "private") throw badField(field, "would make the action both public and private. Choose one.");
  if (approval)
    throw badField(field, "would make a public action wait for approval, which a visitor cannot. Choose one.");
}
