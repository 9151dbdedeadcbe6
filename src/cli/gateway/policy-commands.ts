import type { Client, Policy, UpdatePolicy } from "../../sdk/client.ts";
import { principalId } from "./access-commands.ts";
import { NOTIFY_OPTION, notifyOf } from "./inbox-commands.ts";
import type { CommandInput, Subcommand } from "./subcommand.ts";

const POLICY_OPTIONS = {
  "--actions <patterns...>": "the actions that it holds, such as crm.* or *.delete_*",
  "--writes-only": "let through the actions that an admin marked as read-only",
  "--no-writes-only": "hold those too",
  "--approvers <people...>": "who can approve, by name or id",
  "--approver-roles <roles...>": "roles whose people can approve",
  ...NOTIFY_OPTION,
  "--body <json>": "any other fields of the API, or @file",
};

/** The API replaces `approval` whole, so the parts that no flag names are carried over from `current`. */
async function policyOf(client: Client, input: CommandInput, current?: Policy): Promise<UpdatePolicy> {
  const { list, json, flags } = input;
  const body = json("body");
  const approval = { ...(body?.approval ?? current?.approval) };
  const people = list("approvers");
  if (people) approval.approver_ids = await Promise.all(people.map((person) => principalId(client, person)));
  approval.approver_roles = list("approverRoles") ?? approval.approver_roles;
  const notify = notifyOf(input);
  if (notify !== undefined) approval.notify = notify ?? undefined;
  return { actions: list("actions"), writes_only: flags.writesOnly, ...body, approval };
}

export const policyCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list policies",
    columns: ["name", "actions", "writes_only", "approval"],
    run: (client) => client.policies.list(),
  },
  {
    usage: "show <policy>",
    description: "show one policy",
    run: (client, { args: [name = ""] }) => client.policies.get(name),
  },
  {
    usage: "create <name>",
    description: "hold the calls of matching actions for approval",
    options: POLICY_OPTIONS,
    run: async (client, input) => {
      const { actions = [], approval = {}, ...rest } = await policyOf(client, input);
      return client.policies.create({ ...rest, name: input.args[0] ?? "", actions, approval });
    },
  },
  {
    usage: "update <policy>",
    description: "change a policy",
    options: POLICY_OPTIONS,
    run: async (client, input) => {
      const current = await client.policies.get(input.args[0] ?? "");
      return client.policies.update(current.id, await policyOf(client, input, current));
    },
  },
  {
    usage: "delete <policy>",
    description: "delete a policy, and withdraw the calls that it holds",
    run: (client, { args: [name = ""] }) => client.policies.delete(name),
  },
  {
    usage: "rotate-notice-secret",
    description: "replace the secret that signs notices, and print it",
    run: (client) => client.notices.rotateSecret(),
  },
];
