import * as z from "zod";
import { createRole } from "./access.ts";
import { createAccount } from "./accounts.ts";
import { createAction } from "./actions.ts";
import { createAgent, updateAgent } from "./agents.ts";
import { label } from "./common.ts";
import { createPolicy } from "./policies.ts";

/** Each entry has the shape that creates one, with a name wherever the API takes an id. */
export const entries = {
  people: z.strictObject({ name: label, inactive: z.boolean().optional() }),
  roles: createRole.extend({ permissions: createRole.shape.permissions.default([]) }),
  accounts: createAccount,
  agents: createAgent.extend({ status: updateAgent.shape.status }),
  actions: createAction.omit({ visibility: true }),
  policies: createPolicy,
};

export const configuration = z.strictObject({
  people: z
    .array(entries.people)
    .optional()
    .describe("Those whom the rest names. A missing one is made, with no role or key."),
  roles: z.array(entries.roles).optional(),
  accounts: z.array(entries.accounts).optional(),
  agents: z.array(entries.agents).optional(),
  actions: z.array(entries.actions).optional(),
  policies: z.array(entries.policies).optional(),
});

export const applyRequest = configuration.extend({
  variables: z.record(z.string(), z.string()).default({}).describe("The values of the variables, by name."),
});

export const applyQuery = z.strictObject({
  dry_run: z.stringbool().default(false).describe("Checks everything, and keeps nothing."),
  prune: z.stringbool().default(false).describe("Deletes what a section of the file lacks."),
});

const change = z.object({
  section: configuration.keyof(),
  name: z.string(),
  change: z.enum(["created", "changed", "deleted"]),
  fields: z.array(z.object({ field: z.string(), from: z.string().optional(), to: z.string().optional() })),
  secrets: z.record(z.string(), z.string()).optional().describe("A new action's signing secret. Shown only this once."),
});

export const applied = z.object({ dry_run: z.boolean(), changes: z.array(change) });

export type Configuration = z.input<typeof configuration>;
export type SectionName = keyof Configuration;
export type Change = z.output<typeof change>;
export type Applied = z.output<typeof applied>;
