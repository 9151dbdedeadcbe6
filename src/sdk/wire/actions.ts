import * as z from "zod";
import { EMAIL_ADDRESS, id, jsonObject, label, tags, text, timestamps } from "./common.ts";

export const actionName = z
  .string()
  .regex(
    /^[a-z0-9][a-z0-9._-]{0,127}$/,
    "must be up to 128 lowercase letters, digits, dots, _ and -, starting with a letter or digit",
  );

const owner = z.strictObject({ kind: z.enum(["person", "team"]), id: id.nullish() });
const visibility = z.enum(["private", "organization"]);
const invocationFormat = z.enum(["legacy", "signed_context_v1"]);

const annotations = z.strictObject({
  idempotent: z.boolean().optional().describe("Safe to run twice, so the gateway may retry it."),
  destructive: z.boolean().optional(),
  read_only: z.boolean().optional(),
});

const notify = z
  .strictObject({
    to: z
      .array(text(254).regex(new RegExp(EMAIL_ADDRESS), "must be one email address"))
      .min(1)
      .max(10)
      .optional(),
    account_id: id.optional().describe("An email account of the organization. Default: its oldest."),
    url: text(2000).optional().describe("Gets a signed POST. It is a secret, so only its origin is read back."),
  })
  .refine(({ to, url }) => to !== undefined || url !== undefined, "must have to, url or both");

export const approval = z.strictObject({
  approver_ids: z.array(id).max(100).default([]).describe("People, of whom any one but the caller can decide."),
  approver_roles: z.array(label).max(20).optional().describe("Names of roles, whose people can decide too."),
  expires_in_seconds: z
    .int()
    .min(1)
    .max(30 * 86_400)
    .optional()
    .describe("Default: one day."),
  when: jsonObject
    .optional()
    .describe("A JSON Schema. Only input that matches it waits. It may name only required, typed fields."),
  notify: notify.optional().describe("Who is told that a call waits. It needs an admin."),
});

const capacity = z.strictObject({
  per: z.array(z.string()).max(100).readonly().describe("The fields that make a slot, such as a date and a time."),
  sum: z.string().optional().describe("The field that says how many seats a request takes. Default: one each."),
  max: z.int().describe("The seats of each slot."),
});

const webAddress = text(2000).refine(
  (address) => /^https?:\/\/\S+$/.test(address) && URL.canParse(address),
  "must be an address that begins with https:// or http://",
);

const guestPages = z.strictObject({
  site_name: label.optional(),
  site_url: webAddress.optional().describe("Where the pages lead back to."),
  lang: text(100).optional().describe("Such as de or pt-BR. Default: en."),
  title: label.optional().describe("What guests call the action."),
  labels: z.record(text(200), label).optional().describe("What guests call each field."),
  strings: z.record(text(100), text(1000)).optional().describe("Replaces the gateway's own words, by their keys."),
  success_url: webAddress.optional().describe("Where a browser goes after its form is taken."),
});

const publicUrl = z.string().optional().describe("Where a public action answers, with no key.");

const timeoutSeconds = z
  .int()
  .min(1)
  .max(3600)
  .describe("For an HTTP action: how long its endpoint has to answer. Default: the gateway's --delivery-timeout.");
const standardWebhooksSecret = z
  .string()
  .optional()
  .describe("With standard_webhooks: the signing secret as its libraries read it. Shown only this once.");

const definition = {
  title: label.optional(),
  description: text(10_000).optional(),
  endpoint_url: text(2000).optional().describe("For an HTTP action."),
  invocation_format: invocationFormat.optional(),
  timeout_seconds: timeoutSeconds.optional(),
  standard_webhooks: z.boolean().optional().describe("For an HTTP action: also sign deliveries as Standard Webhooks."),
  input_schema: jsonObject.optional().describe("A JSON Schema, draft 2020-12 or 7."),
  output_schema: jsonObject.optional().describe("Describes the output. It is not enforced."),
  annotations: annotations.optional(),
  tags: tags.optional(),
  approval: approval.optional(),
  input_fields: jsonObject
    .optional()
    .describe("For an inbox action: its input as a site's config declares it. It takes the place of input_schema."),
  time_zone: label.optional().describe("For an inbox action: the IANA zone whose date is today. Default: UTC."),
  capacity: capacity.optional().describe("For an inbox action with input_fields: how many seats each slot has."),
  guest_pages: guestPages.optional().describe("For an inbox action: how its pages and emails look to a guest."),
  notify: notify.optional().describe("For an inbox action: who is told about each request. It needs an admin."),
  public: z.boolean().optional().describe("For an inbox action: anyone may send to it. It needs an admin."),
};

const customKind = z.enum(["http", "worker", "inbox"]);

export const createAction = z.strictObject({
  name: actionName.refine((name) => !name.startsWith("mobius."), "must not begin with the reserved mobius."),
  endpoint_kind: customKind.default("http"),
  ...definition,
  owner: owner.optional(),
  visibility: visibility.optional(),
});

export const updateAction = z.strictObject({
  ...definition,
  title: label.nullish(),
  description: text(10_000).nullish(),
  timeout_seconds: timeoutSeconds.nullish(),
  input_schema: jsonObject.nullish(),
  output_schema: jsonObject.nullish(),
  annotations: annotations.nullish(),
  approval: approval.nullish(),
  input_fields: jsonObject.nullish(),
  time_zone: label.nullish(),
  capacity: capacity.nullish(),
  guest_pages: guestPages.nullish(),
  notify: notify.nullish(),
});

export const ownership = z.object({
  owner,
  visibility,
  container: z.null(),
  posture: z.enum(["only_you", "shared_by_you", "team", "someone_else"]),
});

export const changeOwnership = z.strictObject({
  owner: owner.optional(),
  visibility: visibility.optional(),
  detach_container: z.boolean().optional(),
  confirm_audience_expansion: z.boolean().optional().describe("Needed to share an action or hand it over."),
});

export const action = z.object({
  id,
  name: actionName,
  endpoint_kind: customKind,
  ...definition,
  invocation_format: invocationFormat,
  public_url: publicUrl,
  ...ownership.shape,
  ...timestamps,
});

export const createdAction = action.extend({
  signing_secret: z.string().optional().describe("Shown only this once."),
  standard_webhooks_secret: standardWebhooksSecret,
});
export const rotatedSecret = z.object({
  secret_version: z.int(),
  signing_secret: z.string(),
  standard_webhooks_secret: standardWebhooksSecret,
});

export const definitionScope = z.enum(["platform", "custom"]);

export const catalogEntry = z.object({
  id: id.optional(),
  name: z.string(),
  ...definition,
  endpoint_kind: z.enum(["builtin", ...customKind.options]),
  public_url: publicUrl,
  integration: z.string().optional(),
  policies: z.array(z.string()).optional().describe("The names of the policies that hold its calls."),
  source: definitionScope,
  definition_scope: definitionScope,
  readiness: z.enum(["ready", "needs_setup"]),
  readiness_reason: z.string().optional(),
  risk: z.enum(["low", "medium", "high"]),
  annotations: annotations.required(),
  ...ownership.partial().shape,
});

export type Approval = z.output<typeof approval>;
export type Notify = z.output<typeof notify>;
export type CreateAction = z.input<typeof createAction>;
export type UpdateAction = z.input<typeof updateAction>;
export type ChangeOwnership = z.input<typeof changeOwnership>;
export type Ownership = z.output<typeof ownership>;
export type Action = z.output<typeof action>;
export type CreatedAction = z.output<typeof createdAction>;
export type RotatedSecret = z.output<typeof rotatedSecret>;
export type CatalogEntry = z.output<typeof catalogEntry>;
