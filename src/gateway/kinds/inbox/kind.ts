import { readFields } from "../../../core/fields/declare.ts";
import { inputSchema } from "../../../core/fields/schema.ts";
import type { JsonObject } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { Notify, UpdateAction } from "../../../sdk/wire/actions.ts";
import { ADMIN } from "../../access/rights.ts";
import { badField } from "../../base/errors.ts";
import type { CustomKind } from "../../catalog/action-kind.ts";
import { presentNotify } from "../../catalog/stored-notify.ts";
import { checkNotify } from "../../notices/notify.ts";
import { fromJson, toJson } from "../../store/rows.ts";
import type { Columns } from "../../store/sql.ts";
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

/** Actions whose calls are stored for a person to read, and can be open to the public. */
export const inboxKind: CustomKind = {
  source: "custom",
  name: "inbox",
  label: "Inbox",
  executor: { execute: storeRequest },
  // The inbox keeps one request for each job, however often that is tried.
  isAlwaysIdempotent: true,

  async checkOwnFields(services, caller, input, existing): Promise<Columns> {
    if (input.public) caller.rights.require(ADMIN);
    const notify =
      input.notify && (await checkNotify(services, caller, "notify", input.notify, fromJson(existing?.notify ?? null)));
    const fields = input.input_fields === undefined ? existing?.input_fields : input.input_fields;
    if (fields && input.input_schema !== undefined)
      throw badField("input_schema", "is made from this action's input_fields. Change those, or set them to null.");
    return {
      input_fields: toJson(input.input_fields),
      input_schema: toJson(schemaIn(input)),
      notify: toJson(notify),
      is_public: input.public === undefined ? undefined : Number(input.public),
    };
  },

  refuseOwnFields(input, otherKind): void {
    const field = (["public", "notify", "input_fields"] as const).find((name) => input[name]);
    if (field) throw badField(field, `is only for inbox actions, and this one is of kind ${otherKind}.`);
  },

  presentOwnFields: (action) => ({
    input_fields: fromJson(action.input_fields),
    notify: action.notify === null ? undefined : presentNotify(JSON.parse(action.notify)),
    public: action.is_public === 1,
  }),

  details: ({ row }) => [
    ["Emails", fromJson<Notify>(row.notify)?.to?.join(", ") ?? "Nobody"],
    ["Posts to", fromJson<Notify>(row.notify)?.url ?? ""],
  ],

  onMadePrivate: hideRequestsOfAction,
};
