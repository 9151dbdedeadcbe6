import type * as z from "zod";
import { canonicalJson, childOf, type Json, type JsonObject, withoutKeys } from "../../core/json.ts";
import { updateRole } from "../../sdk/wire/access.ts";
import { updateAccount } from "../../sdk/wire/accounts.ts";
import { changeOwnership, updateAction } from "../../sdk/wire/actions.ts";
import { updateAgent } from "../../sdk/wire/agents.ts";
import { entries, type SectionName } from "../../sdk/wire/configuration.ts";
import { updatePolicy } from "../../sdk/wire/policies.ts";
import type { Caller } from "../access/callers.ts";
import * as roles from "../access/roles.ts";
import * as agents from "../agents/agents.ts";
import { validate } from "../base/validation.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import * as accounts from "../manage/accounts.ts";
import * as actions from "../manage/actions.ts";
import * as policies from "../manage/policies.ts";
import type { Stored } from "./stored.ts";

export interface Writer {
  readonly services: JobServices;
  readonly caller: Caller;
  /** For an account: what its service answered, before the transaction began. */
  readonly connection?: accounts.Connection;
}

/** How one section of a file is written: by the same functions, and so with the same checks, as through the API. */
export interface Section {
  /** Its word in audit events. */
  readonly noun: string;
  /** The fields that an update can change. */
  readonly changeable: Readonly<Record<string, z.ZodType>>;
  /** The values that a file may leave out, apart from empty ones. */
  readonly defaults?: JsonObject;
  create(writer: Writer, entry: JsonObject): Promise<{ id: string }>;
  update(writer: Writer, stored: Stored, changes: JsonObject): Promise<unknown>;
  delete(writer: Writer, stored: Stored): Promise<void>;
}

/** People are only ever added, so they need no section. */
export type ManagedName = Exclude<SectionName, "people">;

function parse<T>(shape: z.ZodType<T>, given: JsonObject): T {
  return validate(shape, given, "body");
}

/** In the order in which they are written, since each can name those before it. */
export const SECTIONS: Readonly<Record<ManagedName, Section>> = {
  roles: {
    noun: "role",
    changeable: updateRole.shape,
    create: ({ services, caller }, entry) => roles.createRole(services.database, caller, parse(entries.roles, entry)),
    update: ({ services, caller }, { id }, changes) =>
      roles.updateRole(services.database, caller, id, parse(updateRole, changes)),
    delete: ({ services, caller }, { id }) => roles.deleteRole(services.database, caller, id),
  },
  accounts: {
    noun: "account",
    changeable: updateAccount.shape,
    defaults: { owner: { kind: "organization" } },
    create: ({ services, caller, connection }, entry) =>
      accounts.createAccount(services, caller, parse(entries.accounts, entry), connection),
    update: ({ services, caller, connection }, { id }, changes) =>
      accounts.updateAccount(services, caller, id, parse(updateAccount, changes), connection),
    delete: ({ services, caller }, { id }) => accounts.revokeAccount(services.database, caller, id),
  },
  agents: {
    noun: "agent",
    changeable: updateAgent.shape,
    defaults: { status: "active" },
    create: ({ services, caller }, entry) =>
      agents.createAgent(services.database, caller, parse(entries.agents, entry)),
    update: ({ services, caller }, { id }, changes) =>
      agents.updateAgent(services.database, caller, id, parse(updateAgent, changes)),
    delete: ({ services, caller }, { id }) => agents.deleteAgent(services.database, caller, id),
  },
  actions: {
    noun: "action",
    changeable: { ...updateAction.shape, owner: changeOwnership.shape.owner },
    defaults: { owner: { kind: "team" }, invocation_format: "legacy" },
    create: ({ services, caller }, entry) =>
      actions.createAction(services, caller, {
        owner: { kind: "team" },
        ...parse(entries.actions, entry),
        visibility: "organization",
      }),
    async update({ services, caller }, { id, name }, changes): Promise<void> {
      const { owner } = changes;
      if (owner)
        await actions.changeOwnership(
          services,
          caller,
          id,
          parse(changeOwnership, { owner, confirm_audience_expansion: true }),
        );
      // New fields replace the schema by themselves.
      const replacesSchema = changes.input_fields && changes.input_schema === null;
      const definition = withoutKeys(changes, replacesSchema ? ["owner", "input_schema"] : ["owner"]);
      await actions.updateAction(services, caller, name, parse(updateAction, definition));
    },
    delete: ({ services, caller }, { name }) => actions.deleteAction(services, caller, name),
  },
  policies: {
    noun: "policy",
    changeable: updatePolicy.shape,
    create: ({ services, caller }, entry) => policies.createPolicy(services, caller, parse(entries.policies, entry)),
    update: ({ services, caller }, { id }, changes) =>
      policies.updatePolicy(services, caller, id, parse(updatePolicy, changes)),
    delete: ({ services, caller }, { id }) => policies.deletePolicy(services.database, caller, id),
  },
};

export const MANAGED_NAMES = Object.keys(SECTIONS) as ManagedName[];

/** What an update sends for a field that the file leaves out: its default, or the emptiest value that it takes. */
export function emptyValueOf({ changeable, defaults }: Section, field: string): Json | undefined {
  const empties: Json[] = [null, false, [], {}, ""];
  return childOf(defaults, field) ?? empties.find((empty) => changeable[field]?.safeParse(empty).success);
}

/** An entry with nothing in it that could be left out, so that two which mean the same are equal. */
export function withoutDefaults(section: Section, entry: JsonObject): JsonObject {
  const ownerKind = childOf(entry.owner, "kind");
  const plain: JsonObject = JSON.parse(
    JSON.stringify(ownerKind && !childOf(entry.owner, "id") ? { ...entry, owner: { kind: ownerKind } } : entry),
  );
  const isDefault = (field: string, value: Json = null): boolean =>
    canonicalJson(value) === canonicalJson(emptyValueOf(section, field) ?? null);
  return Object.fromEntries(Object.entries(plain).filter(([field, value]) => !isDefault(field, value)));
}
