import * as z from "zod";
import { approval } from "./actions.ts";
import { id, label, timestamps } from "./common.ts";

const pattern = z.string().regex(/^[\w.*-]{1,128}$/, "must be an action's name, in which * stands for any text");

export const createPolicy = z.strictObject({
  name: label,
  actions: z.array(pattern).min(1).max(200).describe("Names or patterns, such as crm.* or *.delete_*."),
  writes_only: z.boolean().optional().describe("Lets through the actions that an admin marked as read-only."),
  approval,
});

export const updatePolicy = createPolicy.partial();
export const policy = z.object({ id, ...createPolicy.shape, writes_only: z.boolean(), ...timestamps });

export type CreatePolicy = z.input<typeof createPolicy>;
export type UpdatePolicy = z.input<typeof updatePolicy>;
export type Policy = z.output<typeof policy>;
