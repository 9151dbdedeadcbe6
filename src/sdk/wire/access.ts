import * as z from "zod";
import { flag, id, jsonObject, label, tags, text, timestamp, timestamps } from "./common.ts";

const description = text(2000).optional();
const orgRole = z.enum(["Owner", "Admin", "User", "Viewer", "Inbox"]);
const actionNames = z
  .array(z.string().regex(/^[a-z0-9][\w.-]{0,127}$/, "must be an action's name"))
  .min(1)
  .max(500)
  .optional()
  .describe("The key can call and serve only these actions.");

export const createKey = z.strictObject({
  name: label,
  principal_id: id.optional().describe("The key acts as this principal. Without it, the key acts as `role`."),
  scope_role_id: id.optional().describe("Caps the principal's rights at this role's."),
  allow_unassigned_principal: z.boolean().optional(),
  role: orgRole.optional().describe("Default: Admin."),
  action_names: actionNames,
  expires_at: timestamp.optional(),
  tags: tags.optional(),
});

export const apiKey = z.object({
  id,
  name: label,
  key_prefix: z.string(),
  purpose: z
    .enum(["assistant", "sign_in_link"])
    .optional()
    .describe("Set if the key stands for a connected assistant or a sign-in link. Nobody has its secret."),
  principal_id: id,
  scope_role_id: id.optional(),
  org_role: z.string().optional(),
  action_names: actionNames,
  expires_at: timestamp.optional(),
  last_used_at: timestamp.optional(),
  tags: tags.optional(),
  ...timestamps,
});

export const createdKey = apiKey.extend({ key: z.string().describe("Shown only this once.") });

const principalKind = z.enum(["human", "service", "agent", "system"]);
const principalDetails = {
  description,
  owner_id: id.optional(),
  metadata: jsonObject.optional(),
  tags: tags.optional(),
};

export const createPrincipal = z.strictObject({
  name: label,
  kind: principalKind.extract(["service", "human"]).default("service"),
  role_ids: z.array(id).max(50).default([]),
  ...principalDetails,
});

export const updatePrincipal = z.strictObject({
  name: label.optional(),
  state: z.enum(["active", "disabled"]).optional(),
  role_ids: z.array(id).max(50).optional().describe("Replaces its roles."),
  ...principalDetails,
});

export const principal = z.object({
  id,
  name: label,
  kind: principalKind,
  state: z.enum(["active", "disabled", "deleted"]),
  role_ids: z.array(id),
  ...principalDetails,
  ...timestamps,
});

export const principalQuery = z.strictObject({
  kind: principalKind.optional(),
  include_disabled: flag.default(false),
  limit: z.coerce.number<number>().int().min(1).max(10_000).default(10_000),
});

const permissions = z.array(text(200)).max(500);
export const createRole = z.strictObject({ name: label, description, permissions, tags: tags.optional() });
export const updateRole = createRole.omit({ name: true }).partial();
export const role = z.object({ id, ...createRole.shape, system_defined: z.boolean(), ...timestamps });

export const createAssignment = z.strictObject({
  principal_id: id,
  role_id: id.optional(),
  role_name: label.optional(),
});
export const assignmentQuery = z.strictObject({ principal_id: id.optional(), role_id: id.optional() });
export const assignment = z.object({
  id,
  principal_id: id,
  role_id: id,
  role_name: label,
  granted_by: id.optional(),
  created_at: timestamp,
});

const described = { id, label: z.string(), description: z.string(), scope: z.enum(["org", "action"]) };
export const permissionCatalog = z.object({
  items: z.array(
    z.object({
      ...described,
      category: z.string(),
      risk: z.string(),
      assignable: z.boolean(),
      user_kinds: z.array(z.string()),
    }),
  ),
  presets: z.array(z.object({ ...described, permissions })),
  action_groups: z.array(z.object({ id, label: z.string(), source: z.string(), children: z.array(id) })),
});

export const identity = z.object({
  organization: z.object({ id, name: z.string(), slug: z.string() }),
  principal: principal.pick({ id: true, name: true, kind: true }),
  key_id: id,
  permissions,
});

export type CreateKey = z.input<typeof createKey>;
export type ApiKey = z.output<typeof apiKey>;
export type CreatedKey = z.output<typeof createdKey>;
export type CreatePrincipal = z.input<typeof createPrincipal>;
export type UpdatePrincipal = z.input<typeof updatePrincipal>;
export type Principal = z.output<typeof principal>;
export type CreateRole = z.input<typeof createRole>;
export type UpdateRole = z.input<typeof updateRole>;
export type Role = z.output<typeof role>;
export type CreateAssignment = z.input<typeof createAssignment>;
export type Assignment = z.output<typeof assignment>;
export type PermissionCatalog = z.output<typeof permissionCatalog>;
export type Identity = z.output<typeof identity>;
