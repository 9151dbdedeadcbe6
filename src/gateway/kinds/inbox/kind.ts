import { readFields } from "../../../core/fields/declare.ts";
import { inputSchema } from "../../../core/fields/schema.ts";
import type { JsonObject } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { Notify, UpdateAction } from "../../../sdk/wire/actions.ts";
import type { Caller } from "../../access/callers.ts";
import { ADMIN } from "../../access/rights.ts";
import { badField } from "../../base/errors.ts";
import type { CustomKind } from "../../catalog/action-kind.ts";
import type { Queries } from "../../store/database.ts";
import { one } from "../../store/database.ts";
import { fromJson, toJson } from "../../store/rows.ts";
import type { Columns } from "../../store/sql.ts";
import { matching, sql } from "../../store/sql.ts";
import { hideRequestsOfAction } from "./requests.ts";
import { storeRequest } from "./storing.ts";

const MAX_FIELDS = 100;

/** The schema that a request gives its action, directly or through fields. Null removes it, and undefined leaves it. */
function schemaIn({ input_fields: declared, input_schema: schema }: UpdateAction): JsonObject | null | undefined {
  if (declared === undefined) return schema;
  if (declared === null) return schema ?? null;
  const { fields, faults } = readFields(declared);
  const [fault] = faults;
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

/** Actions whose calls are stored for a person to read, and can be open to the public. */
export const inboxKind: CustomKind = {
  source: "custom",
  name: "inbox",
  label: "Inbox",
  executor: { execute: storeRequest },
  // The inbox keeps one request for each job, however often that is tried.
  isAlwaysIdempotent: true,

  async checkOwnFields({ database }, caller, input, existing): Promise<Columns> {
    if (input.public || input.notify) caller.rights.require(ADMIN);
    if (input.notify) await checkCanEmail(database, caller, input.notify);
    const fields = input.input_fields === undefined ? existing?.input_fields : input.input_fields;
    if (fields && input.input_schema !== undefined)
      throw badField("input_schema", "is made from this action's input_fields. Change those, or set them to null.");
    return {
      input_fields: toJson(input.input_fields),
      input_schema: toJson(schemaIn(input)),
      notify: toJson(input.notify),
      is_public: input.public === undefined ? undefined : Number(input.public),
    };
  },

  refuseOwnFields(input, otherKind): void {
    const field = (["public", "notify", "input_fields"] as const).find((name) => input[name]);
    if (field) throw badField(field, `is only for inbox actions, and this one is of kind ${otherKind}.`);
  },

  presentOwnFields: (action) => ({
    input_fields: fromJson(action.input_fields),
    notify: fromJson(action.notify),
    public: action.is_public === 1,
  }),

  details: ({ row }) => [["Emails", fromJson<Notify>(row.notify)?.to.join(", ") ?? "Nobody"]],

  onMadePrivate: hideRequestsOfAction,
};
