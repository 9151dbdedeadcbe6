import { type DeclarationFault, readFields } from "../../../core/fields/declare.ts";
import { readRules, underRules } from "../../../core/fields/rules.ts";
import { inputSchema } from "../../../core/fields/schema.ts";
import { wordingFaults } from "../../../core/guest-pages.ts";
import type { JsonObject } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { Notify, UpdateAction } from "../../../sdk/wire/actions.ts";
import { ADMIN } from "../../access/rights.ts";
import { badField } from "../../base/errors.ts";
import type { CustomKind } from "../../catalog/action-kind.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { rulesOf } from "../../catalog/input.ts";
import { presentNotify } from "../../catalog/stored-notify.ts";
import { checkNotify } from "../../notices/notify.ts";
import { fromJson, toJson } from "../../store/rows.ts";
import type { Columns } from "../../store/sql.ts";
import { recountSeats } from "./capacity.ts";
import { hideRequestsOfAction } from "./requests.ts";
import { storeRequest } from "./storing.ts";

const MAX_FIELDS = 100;

function refuseFirst([fault]: readonly DeclarationFault[], ...under: string[]): void {
  if (fault) throw badField(shorten([...under, ...fault.path].join("."), 200), `${fault.message} ${fault.hint}`);
}

/**
 * Checks the fields and rules that the action will have, and gives its schema, which is made from them if it has fields.
 * Null removes the schema, and undefined leaves it.
 */
function schemaIn(input: UpdateAction, existing: ActionRow | undefined): JsonObject | null | undefined {
  const stored = existing && rulesOf(existing);
  const {
    input_fields: declared = fromJson<JsonObject>(existing?.input_fields ?? null),
    time_zone: timeZone = stored?.time_zone,
    capacity = stored?.capacity,
  } = input;
  if (capacity && !declared) throw badField("capacity", "needs input_fields.");
  const { fields, faults } = readFields(declared ?? {});
  refuseFirst(faults, "input_fields");
  if (fields.length > MAX_FIELDS) throw badField("input_fields", `has over ${MAX_FIELDS} fields.`);
  const read = readRules({ time_zone: timeZone ?? undefined, capacity: capacity ?? undefined }, fields);
  refuseFirst(read.faults);
  if (declared === null) return input.input_schema ?? null;
  if (!declared) return input.input_schema;
  const isChanged = [input.input_fields, input.time_zone, input.capacity].some((given) => given !== undefined);
  return isChanged ? inputSchema(underRules(fields, read.rules)) : undefined;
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
    refuseFirst(wordingFaults(input.guest_pages ?? {}), "guest_pages");
    const notify =
      input.notify && (await checkNotify(services, caller, "notify", input.notify, fromJson(existing?.notify ?? null)));
    const fields = input.input_fields === undefined ? existing?.input_fields : input.input_fields;
    if (fields && input.input_schema !== undefined)
      throw badField("input_schema", "is made from this action's input_fields. Change those, or set them to null.");
    return {
      input_fields: toJson(input.input_fields),
      input_schema: toJson(schemaIn(input, existing)),
      time_zone: input.time_zone,
      capacity: toJson(input.capacity),
      guest_pages: toJson(input.guest_pages),
      notify: toJson(notify),
      is_public: input.public === undefined ? undefined : Number(input.public),
    };
  },

  refuseOwnFields(input, otherKind): void {
    const field = (["public", "notify", "input_fields", "time_zone", "capacity", "guest_pages"] as const).find(
      (name) => input[name],
    );
    if (field) throw badField(field, `is only for inbox actions, and this one is of kind ${otherKind}.`);
  },

  presentOwnFields: (action) => ({
    input_fields: fromJson(action.input_fields),
    ...rulesOf(action),
    guest_pages: fromJson(action.guest_pages),
    notify: action.notify === null ? undefined : presentNotify(JSON.parse(action.notify)),
    public: action.is_public === 1,
  }),

  details: ({ row }) => [
    ["Emails", fromJson<Notify>(row.notify)?.to?.join(", ") ?? "Nobody"],
    ["Posts to", fromJson<Notify>(row.notify)?.url ?? ""],
  ],

  onChanged: recountSeats,
  onMadePrivate: hideRequestsOfAction,
};
