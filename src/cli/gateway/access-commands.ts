import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type { Client, OAuthSettings } from "../../sdk/client.ts";
import { allOf } from "../../sdk/every-page.ts";
import type { CreateKey } from "../../sdk/wire/access.ts";
import { PAGE_OPTIONS, pagingOf, type Subcommand } from "./subcommand.ts";

/** Finds the id for a name that a person typed, since the API takes only ids. */
export function idOf(noun: string, wanted: string, known: readonly { id: string; name: string }[]): string {
  const matches = known.filter(({ id, name }) => id === wanted || name === wanted);
  if (matches.length === 1 && matches[0]) return matches[0].id;
  if (matches.length === 0 && /^[a-z]+_[\da-f]{26}$/.test(wanted)) return wanted;
  if (matches.length > 1) {
    const message = `Several ${noun}s are called ${mention(wanted)}.`;
    throw new Failure({ code: "unknown_name", message, hint: "Give the id." });
  }
  const names = known.map(({ name }) => name);
  const message = `There is no ${noun} ${mention(wanted)}.`;
  throw new Failure({ code: "unknown_name", message, hint: suggest(wanted, names) });
}

export async function principalId(client: Client, wanted: string): Promise<string> {
  return idOf("principal", wanted, (await client.principals.list({ include_disabled: true })).items);
}

async function roleId(client: Client, wanted: string): Promise<string> {
  return idOf("role", wanted, await allOf(client.roles.list));
}

export const keyCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list keys",
    options: PAGE_OPTIONS,
    columns: ["id", "name", "key_prefix", "principal_id", "last_used_at", "expires_at"],
    run: (client, input) => client.keys.list(pagingOf(input)),
  },
  {
    usage: "create <name>",
    description: "create a key, and print it once",
    options: {
      "--role <role>": "Owner, Admin (the default), User, Viewer, Inbox, or Worker for a new worker principal",
      "--principal <name or id>": "the principal that it acts as, in place of a role",
      "--actions <names...>": "limit it to these actions",
      "--expires <time>": "such as 2027-06-01T00:00:00Z",
    },
    run: async (client, { args: [name = ""], text, list }) => {
      const role = text("role");
      const principal = text("principal");
      const common = { name, action_names: list("actions"), expires_at: text("expires") };
      if (role !== "Worker" || principal) {
        return client.keys.create({
          ...common,
          role: role as CreateKey["role"],
          principal_id: principal && (await principalId(client, principal)),
        });
      }
      const { id } = await client.principals.create({ name, role_ids: [await roleId(client, role)] });
      return client.keys.create({ ...common, principal_id: id }).catch(async (error) => {
        await client.principals.delete(id);
        throw error;
      });
    },
  },
  {
    usage: "revoke <name>",
    description: "revoke a key, at once",
    run: async (client, { args: [key = ""] }) => client.keys.revoke(idOf("key", key, await allOf(client.keys.list))),
  },
  { usage: "whoami", description: "show who your key is, and what it may do", run: (client) => client.whoAmI() },
];

export const principalCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list principals",
    columns: ["id", "name", "kind", "state"],
    run: (client) => client.principals.list({ include_disabled: true }),
  },
  {
    usage: "create <name>",
    description: "create a service or a person",
    options: { "--human": "a person", "--roles <names...>": "its roles" },
    run: async (client, { args: [name = ""], flags, list }) => {
      const role_ids = await Promise.all((list("roles") ?? []).map((role) => roleId(client, role)));
      return client.principals.create({ name, kind: flags.human ? "human" : "service", role_ids });
    },
  },
  {
    usage: "link <name>",
    description: "print a link that signs a person in to the console, once",
    options: { "--minutes <n>": "how long the link lasts (default: 60)" },
    run: async (client, { args: [person = ""], text }) =>
      client.principals.createSignInLink(await principalId(client, person), {
        expires_in_minutes: text("minutes") === undefined ? undefined : Number(text("minutes")),
      }),
  },
  {
    usage: "delete <name>",
    description: "delete a principal, with its keys and private actions",
    run: async (client, { args: [principal = ""] }) => client.principals.delete(await principalId(client, principal)),
  },
];

export const oauthCommands: Subcommand[] = [
  {
    usage: "registration [setting]",
    description: "show or set which new assistants people may connect: open, documents_only or off",
    run: (client, { args: [setting] }) =>
      setting
        ? client.oauth.update({ registration: setting as OAuthSettings["registration"] })
        : client.oauth.settings(),
  },
];

export const roleCommands: Subcommand[] = [
  {
    usage: "list",
    description: "list roles",
    options: PAGE_OPTIONS,
    columns: ["id", "name", "permissions"],
    run: (client, input) => client.roles.list(pagingOf(input)),
  },
  {
    usage: "create <name> <permissions...>",
    description: "create a role",
    run: (client, { args: [name = "", ...permissions] }) => client.roles.create({ name, permissions }),
  },
  {
    usage: "assign <role> <principal>",
    description: "give a principal a role",
    run: async (client, { args: [role = "", principal = ""] }) =>
      client.roles.assign({ role_id: await roleId(client, role), principal_id: await principalId(client, principal) }),
  },
  {
    usage: "delete <role>",
    description: "delete a role",
    run: async (client, { args: [role = ""] }) => client.roles.delete(await roleId(client, role)),
  },
];
