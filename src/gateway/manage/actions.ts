import type { JsonObject } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import { SECRET_PREFIX } from "../../sdk/delivery.ts";
import type * as wire from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { checkApprovalRule } from "../approvals/gate.ts";
import { checkEndpoint } from "../base/endpoints.ts";
import { alreadyExists, badField } from "../base/errors.ts";
import { newId, newSecret } from "../base/ids.ts";
import { checkSchema } from "../base/json-schema.ts";
import { changeable, checkMayShare, checkMayUseName } from "../catalog/change-rights.ts";
import { deleteChecked, updateChecked } from "../catalog/checked-writes.ts";
import { type ActionRow, presentAction } from "../catalog/definition.ts";
import { nextOwnership } from "../catalog/ownership.ts";
import { checkMayBePublic, inboxColumns, schemaIn } from "../kinds/inbox/inbox.ts";
import type { Services } from "../services/services.ts";
import { one } from "../store/database.ts";
import { fromJson, toJson } from "../store/rows.ts";
import { type Columns, NOW, row, sql } from "../store/sql.ts";

function definitionColumns(
  { policy, schemaBudget }: Services,
  caller: Caller,
  kind: ActionRow["kind"],
  input: wire.UpdateAction,
): Columns {
  const { title, description, endpoint_url, invocation_format, input_schema, output_schema, annotations, tags } = input;
  if (kind !== "http" && endpoint_url !== undefined)
    throw badField("endpoint_url", `is only for HTTP actions, and this one is of kind ${kind}.`);
  if (kind !== "http" && invocation_format === "signed_context_v1")
    throw badField("invocation_format", "signed_context_v1 is only for HTTP actions.");
  if (endpoint_url !== undefined) checkEndpoint("endpoint_url", endpoint_url, policy);
  schemaBudget.spend(caller, () => {
    checkSchema("input_schema", input_schema);
    checkSchema("output_schema", output_schema);
    checkSchema("approval.when", input.approval?.when);
  });
  const json = {
    input_schema: toJson(input_schema),
    output_schema: toJson(output_schema),
    annotations: toJson(annotations),
    tags: toJson(tags),
    approval: toJson(input.approval),
  };
  return { title, description, endpoint_url, invocation_format, ...json, updated_at: NOW };
}

export async function createAction(
  services: Services,
  caller: Caller,
  input: wire.CreateAction,
): Promise<wire.CreatedAction> {
  const { name, endpoint_kind: kind = "http" } = input;
  await checkMayUseName(services, caller, name);
  if (kind === "http" && input.endpoint_url === undefined)
    throw badField(
      "endpoint_url",
      'is required for an HTTP action. For a worker action, set endpoint_kind to "worker".',
    );
  const isPersonal = caller.kind === "human" && (!(caller.forTeam || input.public) || input.visibility === "private");
  const ownership = await nextOwnership(
    services,
    caller,
    { owner_id: isPersonal ? caller.id : null, visibility: "private" },
    input,
  );
  if (ownership.owner_id !== null && ownership.owner_id !== caller.id) caller.rights.require(ADMIN);
  if (ownership.visibility !== "private") await checkMayShare(services, caller, name);
  if (input.public) checkMayBePublic("public", { ...ownership, approval: toJson(input.approval) ?? null });

  const id = newId("act");
  const secret = kind === "http" ? newSecret(SECRET_PREFIX) : undefined;
  const values = row({
    ...{ id, org_id: caller.orgId, name, kind, created_at: NOW, ...ownership },
    ...definitionColumns(services, caller, kind, { invocation_format: "legacy", ...input }),
    ...(await inboxColumns(services.database, caller, { kind, input_fields: null }, input)),
    ...(secret && { sealed_secret: services.vault.seal(secret, id), secret_version: 1 }),
  });
  if (input.approval)
    await checkApprovalRule(services.database, caller.orgId, input.approval, schemaIn(input) ?? undefined);
  const created = await one<ActionRow>(
    services.database,
    sql`insert into actions ${values} on conflict do nothing returning *`,
  );
  if (!created) throw alreadyExists("action", name);
  return { ...presentAction(created, caller), signing_secret: secret };
}

export async function updateAction(
  services: Services,
  caller: Caller,
  name: string,
  input: wire.UpdateAction,
): Promise<wire.Action> {
  const action = await changeable(services, caller, name);
  const columns = {
    ...definitionColumns(services, caller, action.kind, input),
    ...(await inboxColumns(services.database, caller, action, input)),
  };
  const { approval = fromJson<wire.Approval>(action.approval) } = input;
  if (input.public ?? action.is_public)
    checkMayBePublic(input.public ? "public" : "approval", { ...action, approval: toJson(approval) ?? null });
  const newSchema = schemaIn(input);
  const schema = newSchema === undefined ? fromJson<JsonObject>(action.input_schema) : newSchema;
  if (approval && (input.approval || newSchema !== undefined))
    await checkApprovalRule(services.database, caller.orgId, approval, schema ?? undefined);
  return presentAction(await updateChecked(services, caller, action, columns), caller);
}

export async function deleteAction(services: Services, caller: Caller, name: string): Promise<void> {
  await deleteChecked(services, caller, await changeable(services, caller, name));
}

/** New deliveries use the new secret at once. */
export async function rotateSecret(services: Services, caller: Caller, name: string): Promise<wire.RotatedSecret> {
  const action = await changeable(services, caller, name);
  if (action.kind !== "http")
    throw badField("action_name", `${mention(name)} is of kind ${action.kind}, which has no signing secret.`);
  const secret = newSecret(SECRET_PREFIX);
  const columns = {
    sealed_secret: services.vault.seal(secret, action.id),
    secret_version: sql`secret_version + 1`,
    updated_at: NOW,
  };
  return {
    secret_version: Number((await updateChecked(services, caller, action, columns)).secret_version),
    signing_secret: secret,
  };
}
